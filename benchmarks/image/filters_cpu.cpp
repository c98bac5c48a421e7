// The filters on the CPU, beside OpenCV's on as many threads.
#include "benchmarks/image/filters.hpp"
#include "benchmarks/image/peers.hpp"
#include "benchmarks/support/rows.hpp"
#include "benchmarks/support/suite.hpp"

namespace benchmarks {
namespace {

void add_row(const std::string& row, const std::string& name, const filter& run, bool checked = true) {
  add(row, processor::cpu, benchmark::kMillisecond, [=](benchmark::State& state) {
    const workload work = workload_named(name);
    const ap::extent size = image_sizes()[0].size;
    const frame input{const_cast<std::byte*>(noise(work.input, size).data()), size};
    ap::host_image<std::byte> output({size.width * work.output.bytes(), size.height});
    ap::fill(ap::cpu{}, output, std::byte{0xff});
    const auto call = [&] { run(input, {output.data(), size}); };
    call();
    if (checked) require_right(work, output, size);
    state.counters["bytes_per_second"] = traffic(work, size) / time_on_cpu(state, call);
  });
}

void add_rows(int threads) {
  const ap::cpu where{.threads = threads};
  for (const auto& [name, run] : library_filters(where)) {
    const std::string label = name + "_cpu/threads:" + std::to_string(threads);
    add_row("headline/" + label, name, run);
#if APERTURE_HAS_OPENCV
    add_row("opencv/" + label, name, opencv_filter(name, threads), false);
#endif
    if (name == "edges_rgb8") add_row("separate/" + label, name, separate_edges(where));
  }
}

}  // namespace

void add_filters_on_cpu() {
  add_rows(1);
  if (const int all = ap::cpu{}.thread_count(); all > 1) add_rows(all);
}

}  // namespace benchmarks
