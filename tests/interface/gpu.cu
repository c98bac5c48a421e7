#include <aperture/fourier.cuh>
#include <aperture/image.cuh>
#include <aperture/sar/tuning.hpp>

#include "uses.hpp"

namespace tune = ap::tune;

void use_policies() {
  use(tune::block<32, 8>{}, tune::pixels_per_thread<4>{}, tune::columns_per_thread<2>{}, tune::resident_blocks<2>{},
      tune::global_pixels{}, tune::texture_pixels{}, tune::shared_pixels{}, tune::global_taps{}, tune::constant_taps{},
      tune::computed_taps{}, tune::hardware_filtering{}, tune::library_fft{}, tune::global_profiles{},
      tune::texture_profiles{}, tune::shared_profiles{}, tune::global_pulses{}, tune::constant_pulses{},
      tune::only_model<ap::sar::range_model::exact>{}, tune::launch_per_pulse{});
}

void use_the_gpu(cudaStream_t stream, ap::extent size) {
  const ap::gpu gpu{.stream = stream};
  using small = ap::tuning<tune::block<32, 2>>;
  const ap::tuned_gpu<small> tuned = gpu.with(small{});
  tuned.wait();

  ap::device_image<float> image(gpu, size, 1);
  ap::texture<float> texture(gpu, size);
  ap::pinned_image<float> pinned(size, 1);
  use(ap::why_no_gpu().value_or(""), texture.view(), texture.size(), texture.bytes(), pinned.view(), pinned.size(),
      pinned.bytes());

  const auto work = [&](auto where) { ap::copy(where, texture, image); };
  const ap::fastest_tuning<small> best = ap::find_fastest(gpu, ap::tuning_list<small>{}, work, 5);
  best.use(gpu, work);

  ap::frame_pipeline<float, float> pipeline(gpu, size, size);
  pipeline.wait(pipeline.submit(pinned, pinned, [&](auto in, auto out) { ap::copy(gpu, in, out); }));
  pipeline.wait();
  use(best.seconds[0], best.index(), decltype(pipeline)::depth);
}
