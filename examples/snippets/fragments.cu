// The manual's short examples, each amid what it needs to compile.
#include <aperture/image.cuh>
#include <aperture/image/statistics.cuh>
#include <aperture/io/pulse_arrays.hpp>
#include <aperture/optics.cuh>
#include <aperture/sar.cuh>
#include <aperture/sar/echoes.hpp>
#include <complex>

namespace ap = aperture;
using field_view = ap::device_view<ap::complex<float>>;
using photo_view = ap::device_view<ap::rgb8>;
using grey_view = ap::device_view<float>;

constexpr ap::gpu gpu;

void views() {
  std::vector<std::complex<float>> mine(std::size_t{640} * 480);
  const auto view = ap::make_host_view(mine.data(), {.width = 640, .height = 480});  // no copy
  auto part = ap::make_copy(gpu, view.crop({.x = 100, .y = 50, .width = 64, .height = 64}));
  const auto back = ap::copy_to_host(gpu, part);
}

void tunings(const ap::sar::plane& grid, grey_view photo, grey_view result) {
  using lesson = ap::tuning<ap::tune::block<32, 8>, ap::tune::texture_profiles>;
  auto plan = ap::sar::make_backprojector<float>(gpu.with(lesson{}), grid);

  using candidates = ap::tuning_list<ap::tuning<>, ap::tuning<ap::tune::block<64, 2>>>;
  const auto edges = [&](auto where) { ap::sobel_magnitude(where, photo, result); };
  const auto best = ap::find_fastest(gpu, candidates{}, edges);  // once; best.seconds has every time
  best.use(gpu, edges);                                          // for each frame
}

void lessons(const ap::sar::plane& grid, grey_view input, grey_view output) {
  using namespace ap::tune;
  using enum ap::sar::range_model;
  auto plan = ap::sar::make_backprojector<float>(gpu.with(ap::tuning<global_profiles, only_model<direct>>{}), grid);
  ap::fftshift(gpu.with(ap::tuning<global_pixels, block<32, 8>, pixels_per_thread<2>>{}), input, output);
  ap::resize(gpu.with(ap::tuning<shared_pixels, block<32, 8>, pixels_per_thread<64>>{}), input, output);
  ap::sobel_magnitude(gpu.with(ap::tuning<shared_pixels, block<32, 8>, pixels_per_thread<16>>{}), input, output);
}

void filters(photo_view photo, photo_view blurred, photo_view sharpened) {
  ap::gaussian_blur(gpu, photo, blurred, {.sigma = 3, .border = ap::border_mode::replicate});

  const float sharpen[3][3] = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};
  ap::convolve(gpu, photo, sharpened, sharpen);
}

void morphology(grey_view specks, grey_view cleaned, grey_view grown) {
  ap::open(gpu, specks, cleaned, {15, 15});

  const int cross[3][3] = {{0, 1, 0}, {1, 1, 1}, {0, 1, 0}};
  ap::dilate(gpu, cleaned, grown, cross);
}

void resampling(photo_view photo, ap::rectangle face, photo_view doubled, photo_view thumbnail, photo_view turned,
                photo_view undistorted, grey_view map_x, grey_view map_y) {
  ap::resize(gpu, photo, doubled);  // to the output's size; linear by default
  ap::resize(gpu, photo.crop(face), thumbnail, {.filter = ap::interpolation::lanczos, .antialias = true});
  ap::warp(gpu, photo, turned, ap::rotation(30, {.x = 959.5, .y = 539.5}));
  ap::remap(gpu, photo, undistorted, map_x, map_y, {.border = ap::border_mode::replicate});
}

void network_input(ap::device_view<std::uint8_t> surface, const std::vector<ap::rectangle>& boxes) {
  ap::device_image<ap::half> tensor(gpu, {224, 224}, 3 * std::ssize(boxes));  // N x 3 x 224 x 224
  const auto crops = ap::stage::crops(boxes, {.letterbox = true, .border_value = 114});
  const ap::stage::normalize imagenet{.scale = {1 / 58.395, 1 / 57.12, 1 / 57.375}, .offset = {-2.118, -2.036, -1.804}};
  ap::apply(gpu, ap::as_nv12(surface, ap::ycbcr::bt709_limited), ap::as_planar(tensor), crops | imagenet);
}

void transforms(field_view image, field_view spectrum, field_view volume, field_view shifted, field_view profiles) {
  auto plan = ap::make_fft_plan<float>(gpu, image.size(), {.frames = image.frames()});
  plan.forward(image, spectrum);
  plan.inverse(spectrum);  // in place

  ap::fftshift(gpu, spectrum);                            // x and y, in place
  ap::ifftshift(gpu, volume, shifted, {.frames = true});  // all three axes
  ap::fftshift(gpu, profiles, {.y = false});              // each row alone
}

struct low_pass {
  APERTURE_HOST_DEVICE double operator()(ap::frequency f) const { return exp(-50 * (f.x * f.x + f.y * f.y)); }
};

void frequency_domain(ap::extent size, grey_view input, grey_view output) {
  const auto canvas = ap::next_fast_canvas({size.width + 40, size.height + 40});
  auto filter = ap::make_frequency_filter<float>(gpu, size, {.canvas = canvas});
  filter.set_transfer(low_pass{});  // or an image of gains, in FFT order
  filter.apply(input, output);      // any number of frames

  ap::device_image<float> mask(gpu, canvas);
  ap::circular_mask(gpu, mask, 0.1);  // cycles a pixel
  filter.set_transfer(mask, ap::frequency_order::centered);
}

void propagation(field_view field, field_view refocused, grey_view planes) {
  auto plan = ap::optics::make_propagator<float>(gpu, field.size(), {.pixel_size = 0.139, .wavelength = 0.485});
  plan.propagate(field, refocused, -5);
  plan.focal_stack(field, planes, std::vector{-5., 0., 5.});  // one forward transform for all three
}

struct block_reader {
  std::optional<ap::sar::pulse_block<float, ap::host_memory>> next();
};

ap::index_t streaming(const ap::sar::plane& grid, ap::index_t n, ap::index_t k, block_reader& reader,
                      const bool& user_cancelled, field_view image) {
  auto former =
      ap::sar::make_image_former<float>(gpu, grid, {.pulses = n, .samples_per_pulse = k},
                                        {.on_progress = [&](const ap::sar::progress&) { return !user_cancelled; }});
  while (const auto block = reader.next()) former.add(*block);
  const ap::sar::formation_report report = former.finish(image);

  return report.pulses;
}

void stripmap(std::span<const ap::sar::pulse> pulses, const ap::sar::plane& grid,
              const ap::sar::compression_options& options) {
  const auto dwells = ap::sar::find_dwells(ap::cpu{}, pulses, grid, {.width = 3, .squint = 8});  // degrees
  auto former = ap::sar::make_image_former<float>(gpu, ap::sar::stripmap{grid, dwells.view()}, options);
}

void factorized(const ap::sar::plane& grid, const ap::sar::compression_options& options) {
  auto former = ap::sar::make_image_former<float>(
      gpu, grid, options, {.method = ap::sar::projection_method::factorized, .factorization = {.accuracy_db = -50}});
}

void focus(const ap::sar::plane& grid, const ap::sar::compression_options& options,
           ap::sar::phase_history<float>& data) {
  const auto read = [&](ap::index_t first, ap::index_t count) { return data.block().part(first, count); };
  const ap::sar::autofocus_result found = ap::sar::autofocus<float>(gpu, read, options, grid);
  for (std::size_t n = 0; n < found.phases.size(); ++n) data.pulses[n].phase_correction += found.phases[n];
}

void echoes() {
  const ap::io::pulse_arrays arrays("pins");
  ap::sar::collection recorded = arrays.collection();
  recorded.wave_speed = 1480;
  const ap::sar::collection data = ap::sar::from_echoes(recorded, {.sample_rate = 12.5e6, .first_delay = 58e-6});
}
