// The filters on the CPU, beside OpenCV's on as many threads.
#include "benchmarks/image/filters.hpp"
#include "benchmarks/image/peers.hpp"
#include "benchmarks/support/rows.hpp"

namespace benchmarks {
namespace {

void add_rows(int threads) {
  const ap::cpu where{.threads = threads};
  for (const std::string& name : filter_names()) {
    const workload work = filter_workload(name, image_sizes()[0].size);
    const std::string label = name + "_cpu/threads:" + std::to_string(threads);
    add_cpu_row("headline/" + label, work, library_filter(where, name));
#if APERTURE_HAS_OPENCV
    add_cpu_row("opencv/" + label, work, opencv_filter(name, threads), false);
#endif
    if (name == "edges_rgb8") add_cpu_row("separate/" + label, work, separate_edges(where));
  }
}

}  // namespace

void add_filters_on_cpu() {
  add_rows(1);
  if (const int all = ap::cpu{}.thread_count(); all > 1) add_rows(all);
}

}  // namespace benchmarks
