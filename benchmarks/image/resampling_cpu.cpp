// Resizes and warps on the CPU, beside OpenCV's on as many threads.
#include "benchmarks/image/network_input.hpp"
#include "benchmarks/image/peers.hpp"
#include "benchmarks/image/resamplers.hpp"
#include "benchmarks/support/rows.hpp"

namespace benchmarks {
namespace {

void add_rows(int threads) {
  const std::string suffix = "_cpu/threads:" + std::to_string(threads);
  for (const resampling& task : resampling_tasks()) {
    const bool chosen = task.name.starts_with("headline/") || task.name.ends_with("cubic_rgb8") ||
                        task.name.ends_with("area_f32") || task.name.ends_with("rotate_rgb8");
    if (!chosen) continue;
    add_cpu_row(task.name + suffix, task.work(), library_resampler(ap::cpu{.threads = threads}, task));
#if APERTURE_HAS_OPENCV
    if (task.type.type == reference::storage::f16) continue;  // OpenCV does not resize it.
    add_cpu_row(peer_row("opencv", task) + suffix, task.work(), opencv_resampler(task, threads), false);
#endif
  }
  add_cpu_row("more/crops_nv12" + suffix, network_workload(), network_input(ap::cpu{.threads = threads}));
}

}  // namespace

void add_resampling_on_cpu() {
  add_rows(1);
  if (const int all = ap::cpu{}.thread_count(); all > 1) add_rows(all);
}

}  // namespace benchmarks
