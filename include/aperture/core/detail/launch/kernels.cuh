// The library's kernels. Each is a thin shell: the algorithms are the function objects that they run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "aperture/core/detail/launch/thread_block.hpp"
#include "aperture/core/view.hpp"

// CUDA 12 copies a kernel's visibility to a static stub, and the host's compiler would warn of that.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"

namespace aperture::detail {

/// A `__grid_constant__` argument stays in the constant bank, however it is indexed.
template <class Program>
APERTURE_HIDDEN __global__ void __launch_bounds__(Program::threads, Program::resident_blocks)
    block_kernel(const __grid_constant__ Program program) {
  extern __shared__ __align__(16) std::byte block_shared_memory[];
  program.template run<0>(block_id{blockIdx.x, static_cast<int>(blockIdx.y)}, block_shared_memory);
}

template <class Function>
APERTURE_HIDDEN __global__ void for_each_kernel(extent size, const __grid_constant__ Function function) {
  const index_t x = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (x >= size.width) return;
  for (index_t y = index_t{blockIdx.y} * blockDim.y + threadIdx.y; y < size.height;
       y += index_t{gridDim.y} * blockDim.y) {
    function(x, y);
  }
}

template <int Words>
struct parcel {
  std::uint32_t word[Words];
};
using small_parcel = parcel<1000>;
using large_parcel = parcel<8180>;  // A kernel's arguments hold 32,764 bytes.

template <class Parcel>
APERTURE_HIDDEN __global__ void upload_kernel(const __grid_constant__ Parcel data, unsigned words, std::uint32_t* to) {
  const unsigned word = blockIdx.x * blockDim.x + threadIdx.x;
  if (word < words) to[word] = data.word[word];
}

}  // namespace aperture::detail

#pragma GCC diagnostic pop
