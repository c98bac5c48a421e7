// Times a filter on the GPU.
#pragma once

#include "aperture/core.cuh"
#include "benchmarks/image/workloads.hpp"
#include "benchmarks/support/gpu_timer.cuh"

namespace benchmarks {

/// The calls take turns among enough buffers that the cache serves none of them. They are replayed from a CUDA graph,
/// because a small image takes less time than the host needs to launch it.
inline void add_gpu_row(const std::string& row, const workload& work, const std::function<filter()>& make,
                        bool checked = true) {
  add(row, processor::gpu, benchmark::kMicrosecond, [=](benchmark::State& state) {
    const filter run = make();
    const int turns = std::max(4, static_cast<int>(5e8 / work.traffic()));
    const ap::gpu where{timed_stream()};
    ap::device_image<std::byte> inputs(where, work.input.in_bytes(), turns);
    ap::device_image<std::byte> outputs(where, work.output.in_bytes(), turns);
    ap::copy(where, noise(work.input), inputs.view().frame(0));
    for (int turn = 1; turn < turns; ++turn) ap::copy(where, inputs.view().frame(0), inputs.view().frame(turn));
    ap::fill(where, outputs, std::byte{0xff});

    const auto call = [&](int number) {
      run(work.input.at(inputs.view().row(0, number % turns)), work.output.at(outputs.view().row(0, number % turns)));
    };
    for (int turn = 0; turn < turns; ++turn) call(turn);
    if (checked) state.counters["error"] = require_right(work, ap::copy_to_host(where, outputs.view().frame(0)));
    state.counters["bytes_per_second"] = work.traffic() / time_as_graph(state, 4 * turns, call);
  });
}

/// A copy that reads and writes `traffic` bytes in all.
inline void add_copy_row(const std::string& row, double traffic) {
  const ap::gpu where{timed_stream()};
  const frame_shape half{{reference::storage::u8}, {4096, static_cast<ap::index_t>(traffic) / 8192}};
  const auto copy = [=](auto in, auto out) { ap::copy(where, in, out); };
  add_gpu_row(row, {half, half, {}}, [=] { return typed<std::byte, std::byte>(where, copy); }, false);
}

}  // namespace benchmarks
