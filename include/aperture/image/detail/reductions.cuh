// Reductions on the GPU, through CUB.
#pragma once

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/scratch.hpp"
#include "aperture/core/gpu.cuh"
#include "aperture/image/detail/reductions.hpp"

namespace aperture::detail {

template <>
struct reductions<device_memory> {
  // These are templates so that only a unit that calls them pays for compiling CUB's kernels.
  template <class Value>
  static Value maximum(stream_ref where, const Value* values, index_t count) {
    return run<Value>(where, 1, [&](void* work, std::size_t& work_bytes, Value* result) {
      return cub::DeviceReduce::Max(work, work_bytes, values, result, count, where.stream);
    })[0];
  }

  template <class Value>
  static std::vector<unsigned long long> histogram(stream_ref where, const Value* values, index_t count,
                                                   even_bins bins) {
    return run<unsigned long long>(where, bins.count, [&](void* work, std::size_t& work_bytes, auto* counts) {
      return cub::DeviceHistogram::HistogramEven(work, work_bytes, values, counts, bins.count + 1, bins.low, bins.high,
                                                 count, where.stream);
    });
  }

 private:
  /// A CUB algorithm is called twice: first to ask how much working memory it needs.
  template <class Result, class Algorithm>
  static std::vector<Result> run(stream_ref on, index_t count, const Algorithm& algorithm) {
    const gpu where{on.stream};
    scratch_pool<device_memory> scratch(where, scratch_life::call);
    const auto results = scratch.take<Result>(count);
    std::size_t work_bytes = 0;
    check(algorithm(nullptr, work_bytes, results.get()), "size a reduction");
    const auto work = scratch.take<std::byte>(static_cast<index_t>(work_bytes) + 1);
    check(algorithm(work.get(), work_bytes, results.get()), "run a reduction");
    const auto on_host = copy_to_host(where, device_view<Result>{results.get(), {count, 1}});
    return {on_host.data(), on_host.data() + count};
  }
};

}  // namespace aperture::detail
