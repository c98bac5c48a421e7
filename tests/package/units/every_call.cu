// The calls that launch kernels and that examples/snippets/fragments.cu leaves out.
#include <aperture/image.cuh>
#include <aperture/image/statistics.cuh>
#include <aperture/optics.cuh>
#include <aperture/sar.cuh>

namespace ap = aperture;

void images(ap::gpu gpu, ap::device_view<float> image, ap::device_view<ap::rgb8> photo,
            ap::device_view<std::uint8_t> grey) {
  ap::to_gray(gpu, photo, grey);
  ap::convert(gpu, grey, image);
  ap::laplacian(gpu, image, image);
  ap::box_blur(gpu, image, image, {9, 9});
  ap::statistics(gpu, image);
  ap::frame_statistics(gpu, image);
  ap::statistics(gpu, image, ap::device_view<ap::channel_statistics>{});
  ap::histogram(gpu, image);
  ap::apply(gpu, photo, grey, ap::stage::gray{} | ap::stage::resize{});
  ap::apply(gpu, grey, grey, ap::stage::warp({}) | ap::stage::gaussian<3>{});
  ap::resize(gpu, ap::device_view<ap::rgba8>{}, ap::device_view<ap::rgba8>{}, {.premultiply = true});
  ap::frame_pipeline<float, float> pipeline(gpu, image.size(), image.size());
  ap::pinned_image<float> frame(image.size());
  pipeline.submit(frame, frame, [&](auto in, auto out) { ap::sobel_y(gpu, in, out); });
}

void fields(ap::gpu gpu, ap::device_view<float> image, ap::device_view<ap::complex<float>> field) {
  ap::multiply(gpu, field, field, field);
  ap::to_polar(gpu, field, image, image);
  ap::circular_mask(gpu, image, 0.1);
  ap::pad_centered(gpu, image, image);
  ap::make_real_fft_plan<float>(gpu, image.size()).inverse(field, image);
  ap::make_fft_plan<float>(gpu, image.size()).forward(image, field);
  ap::optics::make_microscope<float>(gpu, image.size(), {}).observe(image, image);
  ap::sar::simulate(gpu, {}, {}, field);
  ap::sar::make_range_compressor<float>(gpu, {}).compress({field, {}});
  ap::device_image<std::uint8_t> picture(gpu, field.size());
  ap::sar::to_decibels(gpu, field, picture);
}
