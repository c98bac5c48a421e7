#include <aperture/image.hpp>
#include <complex>

#include "uses.hpp"

static_assert(APERTURE_VERSION_MAJOR == 1 && APERTURE_VERSION_MINOR + APERTURE_VERSION_PATCH >= 0);
static_assert(std::same_as<ap::index_t, std::int64_t> && ap::real<float> && ap::executor<ap::cpu>);
static_assert(std::same_as<ap::memory_space_of<ap::cpu>, ap::host_memory> &&
              std::same_as<ap::cpu::tuning_type, ap::tuning<>>);
static_assert(ap::pixel_type<ap::rgb8> && ap::channel_type<ap::half> && ap::channel_count<ap::rgba8> == 4);
static_assert(std::same_as<ap::with_channel<ap::rgb16, float>, ap::rgb32f> &&
              std::same_as<ap::channel_of<ap::rgba16>, std::uint16_t>);
static_assert(std::same_as<ap::rgba32f, ap::pixel<float, 4>> && std::same_as<ap::complex<float>::value_type, float>);
static_assert(ap::image_like<ap::host_image<int>> && ap::image_of<ap::host_view<int>, const int, ap::host_memory>);
static_assert(std::same_as<ap::view_of<ap::image<int, ap::host_memory>>, ap::image_view<int, ap::host_memory>>);
static_assert(std::same_as<ap::device_view<const int>::element_type, const int> &&
              std::same_as<ap::device_view<int>::memory_space, ap::device_memory>);
static_assert(std::derived_from<ap::argument_error, ap::error> && std::derived_from<ap::file_error, ap::error> &&
              std::derived_from<ap::memory_error, ap::error> && std::derived_from<ap::device_error, ap::error> &&
              std::derived_from<ap::error, std::runtime_error>);
static_assert(ap::stage_like<ap::stage::gray> && ap::chain_like<ap::chain<ap::stage::gray>>);
static_assert(ap::tap_list<std::vector<float>> && ap::tap_grid<int[3][3]> && ap::longest_resize_side >= 1 << 30);

void use_values() {
  const ap::complex<float> z{.re = 1, .im = 2};
  use(z + z, z - z * z, z == z * 2.F, ap::conj(z), ap::norm(z), ap::complex_cast<double>(z));
  const ap::vec3 a{.x = 1, .y = 2, .z = 3};
  use(a + a, a - a * 2, ap::dot(a, a), ap::cross(a, a), ap::length(a));
  ap::rgb8 colour{.channel = {1, 2, 3}};
  use(colour[0], colour == ap::rgb8{}, ap::channel_at(colour, 1), ap::saturate_cast<ap::rgb32f>(colour));
  use(ap::half(1.F).bits, static_cast<float>(ap::half(1.F)), ap::channel_values(1),
      ap::channel_values(1, 2, 3, 4).channel);
  use(ap::border_mode::constant, ap::border_mode::replicate, ap::border_mode::reflect, ap::border_mode::mirror,
      ap::border_mode::wrap, ap::interpolation::nearest, ap::interpolation::linear, ap::interpolation::cubic,
      ap::interpolation::lanczos, ap::interpolation::area, ap::channel_order::rgb, ap::gradient_norm::l1);
}

void use_images(std::complex<float>* mine) {
  const ap::cpu cpu{.threads = 2, .wide_vectors = true};
  const ap::extent size{.width = 4, .height = 3};
  const ap::rectangle part{.x = 0, .y = 0, .width = 1, .height = 1};
  const auto view = ap::make_host_view(mine, size, 0, ap::frame_stack{.count = 1, .stride = 0});
  use(view.data(), view.size().area(), view.width(), view.height(), view.pitch(), view.frames(), view.frame_stride(),
      view.empty(), view.row(0, 0), view(0, 0, 0), view.crop(part), view.rows(0, 1), view.frame(0), view.is_aligned(8),
      ap::make_device_view(mine, size), cpu.thread_count());
  ap::host_image<ap::complex<float>> owner(size, 1);
  use(owner.view(), owner.crop(part), owner.data(), owner.size(), owner.width(), owner.height(), owner.frames(),
      owner.bytes(), owner(0, 0, 0), as_view(owner), ap::as_view(view));
  ap::copy(cpu, view, owner);
  ap::fill(cpu, owner, {0, 1});
  use(ap::make_image<int>(cpu, size, 2), ap::make_copy(cpu, view), ap::copy_to_host(cpu, view));
  cpu.wait();
}

void use_filters(ap::host_view<float> image, ap::host_view<ap::rgb32f> photo) {
  constexpr ap::cpu cpu;
  constexpr auto wrap = ap::border_mode::wrap;
  const ap::stencil_options stencil{.border = wrap, .border_value = 0, .region = ap::rectangle{}};
  const ap::convolution_options convolution{.border = wrap,
                                            .border_value = 0,
                                            .region = {},
                                            .scale = 1,
                                            .offset = 0,
                                            .anchor = ap::anchor_point{.x = 1, .y = 1}};
  const float taps[3][3] = {};
  ap::convolve(cpu, image, image, taps, convolution);
  ap::convolve_separable(cpu, image, image, taps[0], taps[1], convolution);
  ap::gaussian_blur(
      cpu, image, image,
      ap::gaussian_options{
          .sigma = 1, .size = 3, .border = wrap, .border_value = 0, .region = {}, .sigma_y = 1, .size_y = 3});
  ap::box_blur(cpu, image, image, {3, 3}, stencil);
  ap::sobel_x(cpu, image, image, stencil);
  ap::sobel_y<ap::scharr>(cpu, image, image, stencil);
  ap::laplacian<1>(cpu, image, image, stencil);
  ap::sobel_magnitude<3>(
      cpu, image, image,
      ap::magnitude_options{.norm = ap::gradient_norm::l2, .border = wrap, .border_value = 0, .region = {}});
  ap::to_gray(cpu, photo, image, ap::gray_options{.order = ap::channel_order::bgr});
  ap::convert(cpu, image, image, ap::conversion_options{.scale = 1, .offset = 0});
  const auto same = [](float value) { return value; };
  ap::transform(cpu, image, image, same);
  ap::transform(cpu, image, image, image, [](float a, float b) { return a + b; });

  namespace stage = ap::stage;
  ap::apply(cpu, image, image, stage::as<float>(stage::sobel_x<3>{}) | stage::stencil<3, 1>([](const auto& around) {
                                 return around(1, 0);
                               }),
            stencil);
  use(stage::gray{.order = ap::channel_order::rgb} | stage::convert<float>{.scale = 1, .offset = 0} |
      stage::transform<decltype(same)>{.function = same} | stage::gaussian<3>{} | stage::gaussian<5>::with_sigma(1) |
      stage::gaussian_blur{.sigma = 1, .size = 3, .sigma_y = 1, .size_y = 3} | stage::box({3, 3}) |
      stage::sobel_y<3>{} | stage::laplacian<1>{} | stage::sobel_magnitude<3, ap::gradient_norm::l2>{} |
      stage::convolve(taps, ap::kernel_options{.scale = 1, .offset = 0, .anchor = {}}) |
      stage::convolve_separable(taps[0], taps[1], {}));

  const ap::channel_statistics found = ap::statistics(cpu, image)[0];
  use(found.minimum, found.maximum, found.mean, found.count,
      ap::histogram(cpu, image, ap::histogram_options{.bins = 2, .low = 0, .high = 1, .channel = 0})[0]);
}

void use_rank_filters_and_pyramids(ap::host_view<float> image) {
  namespace stage = ap::stage;
  constexpr ap::cpu cpu;
  constexpr int cross[3][3] = {{0, 1, 0}, {1, 1, 1}, {0, 1, 0}};
  static_assert(ap::structuring_element<ap::extent>);
  use(ap::tuning<ap::tune::no_tensor_cores>{});
  const ap::morphology_options options{.border = ap::border_mode::wrap, .border_value = 0, .region = {}, .anchor = {}};
  ap::erode(cpu, image, image, {3, 3}, options);
  ap::dilate(cpu, image, image, cross);
  ap::open(cpu, image, image, {3, 3});
  ap::close(cpu, image, image, {3, 3}, options);
  ap::median_blur(cpu, image, image,
                  ap::median_options{.border = ap::border_mode::wrap, .border_value = 0, .region = {}});
  use(stage::erode({3, 3}) | stage::dilate(cross, ap::anchor_point{0, 1}) | stage::open({2, 2}) | stage::close(image) |
      stage::median<5>{});
  ap::pyramid_down(cpu, image, image, ap::border_mode::wrap);
  ap::pyramid_up(cpu, image, image);
}

void use_resampling(ap::host_view<float> image, ap::host_view<ap::complex<float>> pairs) {
  constexpr ap::cpu cpu;
  constexpr auto cubic = ap::interpolation::cubic;
  constexpr auto wrap = ap::border_mode::wrap;
  ap::resize(cpu, image, image, ap::resize_options{.filter = cubic, .antialias = true});
  const ap::warp_matrix matrix{.x = {1, 0, 0}, .y = {0, 1, 0}, .w = {0, 0, 1}};
  use(matrix.is_affine(), matrix(ap::point{.x = 0, .y = 0}), ap::inverse(matrix) * ap::rotation(30, {}, 2));
  ap::warp(cpu, image, image, matrix,
           ap::warp_options{.filter = cubic, .border = wrap, .border_value = 0, .inverse = true});
  const ap::remap_options options{.filter = cubic, .border = wrap, .border_value = 0};
  ap::remap(cpu, image, image, image, image, options);
  ap::remap(cpu, image, image, pairs, options);
  using sampler = ap::sampler<cubic, float, ap::host_memory>;
  const sampler made = ap::make_sampler<cubic>(image, ap::sampler_options{.border = wrap, .border_value = 0});
  use(sampler::value_type{made(0.5, 0.5, 0)}, sampler(image));
}

void use_complex_pixels(ap::host_view<float> image, ap::host_view<ap::complex<float>> field) {
  constexpr ap::cpu cpu;
  ap::complex<float> z{};
  use(ap::abs(z), ap::arg(z), -z, z + 1, 1 + z, z - 1, 1 - z, 2 * z, z / 2, 2 / z, z / -z);
  use(((z += z) -= 1) *= 2, z /= z);
  ap::convert(cpu, image, field);
  ap::gaussian_blur(cpu, field, field, {.sigma = 1});
  ap::box_blur(cpu, field, field, {3, 3});
  ap::sobel_x(cpu, field, field);
  ap::pyramid_down(cpu, field, field);
  ap::resize(cpu, field, field);
  ap::warp(cpu, field, field, {});
  ap::remap(cpu, field, field, image, image);
}

void use_pipelines(ap::host_view<std::uint8_t> bytes, ap::host_view<ap::pixel<std::uint8_t, 2>> pairs,
                   ap::host_view<float> planes, const std::vector<ap::rectangle>& boxes) {
  namespace stage = ap::stage;
  constexpr ap::cpu cpu;
  constexpr auto cubic = ap::interpolation::cubic;
  const ap::crop_options options{.filter = cubic, .antialias = true, .letterbox = true, .border_value = 0};
  ap::apply(cpu, ap::as_nv12(bytes, ap::ycbcr::bt601_limited), ap::as_planar(planes),
            stage::crops(boxes, options) | stage::normalize{.scale = 1, .offset = 0});
  use(ap::as_nv12(bytes, pairs, ap::ycbcr::bt601_full), ap::ycbcr::bt709_limited, ap::ycbcr::bt709_full,
      stage::premultiplied(stage::resize{.filter = cubic, .antialias = true}), stage::warp({}, ap::warp_options{}),
      stage::crops(ap::device_view<ap::rectangle>{}), ap::resize_options{.premultiply = true});

  const ap::volume_sampler<float, ap::host_memory> volume = ap::make_volume_sampler(planes, {});
  const ap::channel_statistics found = ap::frame_statistics(cpu, planes)[0][0];
  use(volume(0.5, 0.5, 0.5), found.variance, found.minimum_at == ap::pixel_place{.x = 0, .y = 0, .frame = 0},
      found.maximum_at);
  ap::statistics(cpu, planes, ap::host_view<ap::channel_statistics>{});
}
