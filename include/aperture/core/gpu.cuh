// The GPU executor and its back end.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "aperture/core/detail/launch/kernels.cuh"
#include "aperture/core/detail/launch/runtime.cuh"
#include "aperture/core/detail/math.hpp"
#include "aperture/core/detail/memory/device_pool.cuh"
#include "aperture/core/executor.hpp"
#include "aperture/core/tuning.hpp"
#include "aperture/core/view.hpp"

namespace aperture {

/// Enqueues a call on a stream of the current device, and returns without waiting.
template <class Tuning>
struct tuned_gpu {
  using memory_space = device_memory;
  using tuning_type = Tuning;

  cudaStream_t stream = nullptr;

  /// The same stream, with another variant of the algorithms.
  template <class... Policies>
  [[nodiscard]] tuned_gpu<tuning<Policies...>> with(tuning<Policies...> /*policies*/) const {
    return {stream};
  }

  /// Waits for the stream. Throws `device_error` if any of its work failed.
  APERTURE_HIDDEN void wait() const { detail::check(cudaStreamSynchronize(stream), "finish the stream's work"); }
};

using gpu = tuned_gpu<tuning<>>;

/// Why this program cannot use a GPU (no driver, no device, or no code built for the device), or nothing if it can.
APERTURE_HIDDEN inline std::optional<std::string> why_no_gpu() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, detail::upload_kernel<detail::small_parcel>);
  if (status == cudaSuccess) return std::nullopt;
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver) return "there is no NVIDIA driver, or it is too old for this build";
  return cudaGetErrorString(status);
}

namespace detail {

template <>
struct backend<device_memory> {
  static void* allocate(index_t bytes) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, static_cast<std::size_t>(bytes)), "allocate ", bytes, " bytes on the device");
    return memory;
  }
  static void release(void* memory) noexcept { cudaFree(memory); }

  using pool = device_pool;

  template <class Tuning>
  __attribute__((always_inline)) static tuned_gpu<Tuning> portable(const tuned_gpu<Tuning>& where) {
    return {stream_ref(where).stream};
  }

  static index_t total_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measure the device's memory");
    return static_cast<index_t>(total);
  }

  static bool may_wait(stream_ref where) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(where.stream, &capture), "ask whether a graph is being captured");
    return capture == cudaStreamCaptureStatusNone;
  }

  static void copy(stream_ref where, const row_copy& job) {
    const auto size = [](index_t bytes) { return static_cast<std::size_t>(bytes); };
    if (job.rows == 1 || (job.from_pitch == job.row_bytes && job.to_pitch == job.row_bytes)) {
      check(cudaMemcpyAsync(job.to, job.from, size(job.row_bytes * job.rows), cudaMemcpyDefault, where.stream), "copy");
    } else if (std::max(job.from_pitch, job.to_pitch) <= INT32_MAX) {  // CUDA's limit on a pitch
      check(cudaMemcpy2DAsync(job.to, size(job.to_pitch), job.from, size(job.from_pitch), size(job.row_bytes),
                              size(job.rows), cudaMemcpyDefault, where.stream),
            "copy rows");
    } else {
      for (index_t row = 0; row < job.rows; ++row) {
        check(cudaMemcpyAsync(static_cast<std::byte*>(job.to) + row * job.to_pitch,
                              static_cast<const std::byte*>(job.from) + row * job.from_pitch, size(job.row_bytes),
                              cudaMemcpyDefault, where.stream),
              "copy a row");
      }
    }
  }

  static void clear(stream_ref where, void* memory, index_t bytes) {
    check(cudaMemsetAsync(memory, 0, static_cast<std::size_t>(bytes), where.stream), "clear memory");
  }

  /// Sends the data as kernel arguments. Unlike a copy from pageable memory this never waits, and a CUDA graph
  /// records the values themselves.
  template <class T>
  APERTURE_HIDDEN static void upload(stream_ref where, std::span<const T> from, T* to) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 4 == 0);
    auto* destination = reinterpret_cast<std::uint32_t*>(to);
    for (auto rest = std::as_bytes(from); !rest.empty();) {
      const std::size_t sent = rest.size() <= sizeof(small_parcel) ? send<small_parcel>(where, rest, destination)
                                                                   : send<large_parcel>(where, rest, destination);
      rest = rest.subspan(sent);
      destination += sent / 4;
    }
  }

  /// A block covers 256 points of a row, or several rows if they are shorter. A few costly points are spread thinly,
  /// so that they reach more multiprocessors.
  template <class Function>
  APERTURE_HIDDEN static void for_each(stream_ref where, extent size, const Function& function, index_t effort = 1) {
    if (size.area() == 0) return;
    const unsigned threads = effort > 256 && size.area() < 65536 ? 32 : 256;
    unsigned columns = 1;
    while (columns < threads && columns < size.width) columns *= 2;
    const dim3 block(columns, threads / columns);
    const dim3 grid(static_cast<unsigned>(divide_up(size.width, block.x)),
                    static_cast<unsigned>(std::min<index_t>(divide_up(size.height, block.y), 65535)));
    launch(where, for_each_kernel<Function>, grid, block, 0, {&size, &function});
  }

  template <class Program>
  APERTURE_HIDDEN static void run_blocks(stream_ref where, block_id grid, index_t shared_bytes,
                                         const Program& program) {
    require(grid.x <= INT32_MAX, "the image needs ", grid.x, " blocks, which is more than a launch can have");
    if (shared_bytes > index_t{48} * 1024) {
      // Always the same value, so threads that launch this kernel at once do not disturb each other.
      check(cudaFuncSetAttribute(block_kernel<Program>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
            "give a kernel more shared memory");
    }
    const dim3 blocks(static_cast<unsigned>(grid.x), static_cast<unsigned>(grid.y));
    launch(where, block_kernel<Program>, blocks, Program::threads, shared_bytes, {&program});
  }

  static block_resources resources(stream_ref /*where*/, int blocks_per_multiprocessor) {
    const int share = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / blocks_per_multiprocessor -
                      device_attribute(cudaDevAttrReservedSharedMemoryPerBlock);
    return {device_attribute(cudaDevAttrMultiProcessorCount) * blocks_per_multiprocessor,
            std::min(share, device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin))};
  }

 private:
  /// `cudaLaunchKernel` returns its own status. After `<<< >>>` one must ask `cudaGetLastError`, which may give an
  /// earlier error of the caller's instead.
  template <class... Parameters>
  APERTURE_HIDDEN static void launch(stream_ref where, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                     index_t shared_bytes, const void* const (&arguments)[sizeof...(Parameters)]) {
    check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, const_cast<void**>(arguments),
                           static_cast<std::size_t>(shared_bytes), where.stream),
          "launch a kernel");
  }

  template <class Parcel>
  APERTURE_HIDDEN static std::size_t send(stream_ref where, std::span<const std::byte> bytes, std::uint32_t* to) {
    Parcel parcel{};
    const std::size_t count = std::min(bytes.size(), sizeof parcel);
    std::memcpy(&parcel, bytes.data(), count);
    const auto words = static_cast<unsigned>(count / 4);
    launch(where, upload_kernel<Parcel>, divide_up(words, 128), 128, 0,
           {&parcel, &words, static_cast<const void*>(&to)});
    return count;
  }
};

}  // namespace detail
}  // namespace aperture
