// Times a filter on the GPU.
#pragma once

#include "aperture/core.cuh"
#include "benchmarks/image/workloads.hpp"
#include "benchmarks/support/gpu_timer.cuh"

namespace benchmarks {

/// The calls take turns among enough buffers that the cache serves none of them. They are replayed from a CUDA graph,
/// because a small image takes less time than the host needs to launch it.
inline void add_gpu_row(const std::string& row, const std::string& name, ap::extent size,
                        const std::function<filter()>& make, bool checked = true) {
  add(row, processor::gpu, benchmark::kMicrosecond, [=](benchmark::State& state) {
    const workload work = workload_named(name);
    const filter run = make();
    const auto turns = std::max<ap::index_t>(4, static_cast<ap::index_t>(5e8 / traffic(work, size)));
    const ap::gpu where{timed_stream()};
    ap::device_image<std::byte> inputs(where, {size.width * work.input.bytes(), size.height}, turns);
    ap::device_image<std::byte> outputs(where, {size.width * work.output.bytes(), size.height}, turns);
    ap::copy(where, noise(work.input, size), inputs.view().frame(0));
    for (ap::index_t turn = 1; turn < turns; ++turn) ap::copy(where, inputs.view().frame(0), inputs.view().frame(turn));
    ap::fill(where, outputs, std::byte{0xff});

    const auto call = [&](int number) {
      run({inputs.view().row(0, number % turns), size}, {outputs.view().row(0, number % turns), size});
    };
    call(0);
    if (checked) require_right(work, ap::copy_to_host(where, outputs.view().frame(0)), size);
    state.counters["bytes_per_second"] = traffic(work, size) / time_as_graph(state, 4 * static_cast<int>(turns), call);
  });
}

}  // namespace benchmarks
