// Turns a call on images and a list of tunings into a subject of the study.
#pragma once

#include "aperture/core.cuh"
#include "benchmarks/study/study.cuh"

namespace benchmarks::study {

/// The test of the machine code finds each variant by this function's name, and follows its calls to the kernels.
template <class Call, class Pixel, class Tuning>
void run_variant(const frame& input, [[maybe_unused]] const void* texture, const frame& output) {
  const ap::tuned_gpu<Tuning> where{timed_stream()};
  const ap::device_view<Pixel> result{static_cast<Pixel*>(output.pixels), output.size};
  if constexpr (variants::reads_texture<Tuning>) {
    Call{}(where, *static_cast<const ap::texture<Pixel>*>(texture), result);
  } else {
    Call{}(where, ap::device_view<const Pixel>{static_cast<const Pixel*>(input.pixels), input.size}, result);
  }
}

template <class Pixel>
std::shared_ptr<void> make_texture(const frame& pixels) {
  const ap::gpu where{timed_stream()};
  auto texture = std::make_shared<ap::texture<Pixel>>(where, pixels.size);
  ap::copy(where, ap::device_view<const Pixel>{static_cast<const Pixel*>(pixels.pixels), pixels.size}, *texture);
  return texture;
}

template <class Call, class Pixel, class Family, bool First, int Depth>
bool enrol_images(const std::string& name, const std::function<workload(int)>& work) {
  using tunings = chosen<depth{Depth}, First, typename Family::ladder, typename Family::template sweep<First>>;
  image_subject subject{name, work, make_texture<Pixel>};
  variants::for_each(tunings{}, [&]<class Tuning>(Tuning one) {
    subject.variants.push_back(
        {variants::spell(one), run_variant<Call, Pixel, Tuning>, variants::reads_texture<Tuning>});
  });
  return enrol(subject);
}

}  // namespace benchmarks::study
