// The filters on the GPU, beside NPP's and a plain copy.
#include "benchmarks/image/filters.hpp"
#include "benchmarks/image/gpu_rows.cuh"
#include "benchmarks/image/peers.hpp"
#include "benchmarks/support/rows.hpp"

namespace benchmarks {

void add_filters_on_gpu() {
  const ap::gpu where{timed_stream()};
  const auto copy = [=] { return typed<float, float>(where, [=](auto in, auto out) { ap::copy(where, in, out); }); };
  for (const image_size& shape : image_sizes()) {
    for (const auto& named : library_filters(where)) {
      const std::string name = named.first;
      const workload work = filter_workload(name, shape.size);
      add_gpu_row((shape.suffix.empty() ? "headline/" : "more/") + name + shape.suffix, work,
                  [=] { return named.second; });
#if APERTURE_HAS_NPP
      add_gpu_row("npp/" + name + shape.suffix, work, [=] { return npp_filter(name); }, false);
#endif
      if (name == "edges_rgb8") {
        add_gpu_row("separate/" + name + shape.suffix, work, [=] { return separate_edges(where); });
      }
    }
    add_gpu_row("ceiling/copy_f32" + shape.suffix, filter_workload("convolve3_f32", shape.size), copy, false);
  }
}

}  // namespace benchmarks
