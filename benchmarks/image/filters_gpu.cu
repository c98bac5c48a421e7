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
    for (const std::string& name : filter_names()) {
      const workload work = filter_workload(name, shape.size);
      add_gpu_row((shape.suffix.empty() ? "headline/" : "more/") + name + shape.suffix, work,
                  [=] { return library_filter(where, name); });
#if APERTURE_HAS_NPP
      if (npp_has(name)) add_gpu_row("npp/" + name + shape.suffix, work, [=] { return npp_filter(name); }, false);
#endif
      if (name == "edges_rgb8") {
        add_gpu_row("separate/" + name + shape.suffix, work, [=] { return separate_edges(where); });
      }
    }
    add_gpu_row("ceiling/copy_f32" + shape.suffix, filter_workload("convolve3_f32", shape.size), copy, false);
  }
  for (const char* type : {"_u8", "_rgb8", "_f32"}) {
    for (int taps = 3; taps <= 65; taps += 2) {
      const std::string name = "gaussian" + std::to_string(taps) + type;
      add_gpu_row("taps/" + name, filter_workload(name, image_sizes()[0].size),
                  [=] { return library_filter(where, name); });
    }
  }
}

}  // namespace benchmarks
