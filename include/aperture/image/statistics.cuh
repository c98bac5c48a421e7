// Histograms and other reductions on the GPU, through CUB. They have a header of their own, because CUB takes seconds
// to compile.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/core/gpu.cuh"
#include "aperture/image/statistics.hpp"

namespace aperture::detail {

template <>
struct reductions<device_memory> {
  template <class Item, class Value>
  APERTURE_HIDDEN static Value sum(stream_ref where, index_t count, const Item& item, const Value& zero) {
    return run<Value>(where, 1, [&](void* work, std::size_t& work_bytes, Value* result) {
      return cub::DeviceReduce::Reduce(work, work_bytes, items(item), result, count, cuda::std::plus<>{}, zero,
                                       where.stream);
    })(0, 0);
  }

  template <class Item>
  APERTURE_HIDDEN static std::vector<index_t> tally(stream_ref where, index_t count, const Item& item, int bins) {
    const auto counts = run<unsigned long long>(where, bins, [&](void* work, std::size_t& work_bytes, auto* result) {
      return cub::DeviceHistogram::HistogramEven(work, work_bytes, items(item), result, bins + 1, 0, bins, count,
                                                 where.stream);
    });
    return {counts.data(), counts.data() + bins};
  }

  template <class Item>
  APERTURE_HIDDEN static std::vector<index_t> select(stream_ref where, index_t count, const Item& item) {
    // The number that were chosen comes first.
    const auto found = run<index_t>(where, 1 + count, [&](void* work, std::size_t& work_bytes, index_t* result) {
      return cub::DeviceSelect::If(work, work_bytes, thrust::counting_iterator<index_t>(0), result + 1, result, count,
                                   item, where.stream);
    });
    return {found.data() + 1, found.data() + 1 + found(0, 0)};
  }

 private:
  template <class Item>
  static auto items(const Item& item) {
    return thrust::make_transform_iterator(thrust::counting_iterator<index_t>(0), item);
  }

  /// A CUB algorithm is called twice: first to ask how much working memory it needs.
  template <class Result, class Algorithm>
  APERTURE_HIDDEN static host_image<Result> run(stream_ref on, index_t count, const Algorithm& algorithm) {
    const gpu where{on.stream};
    scratch_pool<device_memory> scratch(where, scratch_life::call);
    const auto results = scratch.take<Result>(count);
    backend<device_memory>::clear(where, results.get(), count * index_t{sizeof(Result)});
    cudaGetLastError();  // CUB would take an earlier error of the caller's for its own.
    std::size_t work_bytes = 0;
    check(algorithm(nullptr, work_bytes, results.get()), "size a reduction");
    const auto work = scratch.take<std::byte>(static_cast<index_t>(work_bytes) + 1);
    check(algorithm(work.get(), work_bytes, results.get()), "run a reduction");
    return copy_to_host(where, device_view<Result>{results.get(), {count, 1}});
  }
};

}  // namespace aperture::detail
