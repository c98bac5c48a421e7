// Resizes and warps on the GPU, beside NPP's and a copy that moves as many bytes.
#include <map>

#include "benchmarks/image/gpu_rows.cuh"
#include "benchmarks/image/network_input.hpp"
#include "benchmarks/image/peers.hpp"
#include "benchmarks/image/resamplers.hpp"
#include "benchmarks/support/rows.hpp"

namespace benchmarks {
namespace {

filter make_resampler(const ap::gpu& where, const resampling& task) {
  if (task.kind == geometry::remap) return remapper<ap::rgb8>(where, task);
  if (task.kind == geometry::rotate && task.type.bytes() == 1) return rotator<std::uint8_t>(where, task);
  if (task.kind == geometry::rotate && task.type.bytes() == 4) return rotator<float>(where, task);
  return library_resampler(where, task);
}

/// Each input becomes a texture at its first call, before the timing. The counter `error` is what this row is for.
void add_hardware_row(const ap::gpu& where) {
  workload work = resampling_named("headline/resize_down_f32").work();
  work.tolerance = 1. / 128;
  add_gpu_row("more/resize_down_hardware_f32", work, [=] {
    const auto textures = std::make_shared<std::map<const float*, ap::texture<float>>>();
    return typed<float, float>(where, [=](auto in, auto out) {
      const auto [found, is_new] = textures->try_emplace(in.data(), where, in.size());
      if (is_new) ap::copy(where, in, found->second);
      ap::resize(where.with(ap::tuning<ap::tune::hardware_filtering>{}), found->second, out);
    });
  });
}

}  // namespace

void add_resampling_on_gpu() {
  const ap::gpu where{timed_stream()};
  for (const resampling& task : resampling_tasks()) {
    add_gpu_row(task.name, task.work(), [=] { return make_resampler(where, task); });
#if APERTURE_HAS_NPP
    if (!task.antialias) add_gpu_row(peer_row("npp", task), task.work(), [=] { return npp_resampler(task); }, false);
#endif
    add_copy_row(peer_row("ceiling", task), task.work().traffic());
  }
  add_gpu_row("more/crops_nv12", network_workload(), [=] { return network_input(where); });
  add_copy_row("ceiling/crops_nv12", network_workload().traffic());
  add_hardware_row(where);
}

}  // namespace benchmarks
