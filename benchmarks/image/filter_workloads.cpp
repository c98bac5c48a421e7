#include "benchmarks/image/filter_workloads.hpp"

#include <algorithm>
#include <random>

#include "tests/reference/filters.hpp"

namespace benchmarks {

using reference::picture;
using reference::storage;

namespace {

struct definition {
  std::string name;
  reference::format input;
  reference::format output;
  std::function<picture(const picture&)> expected;
};

definition definition_of(const std::string& name) {
  constexpr reference::format u8{storage::u8};
  constexpr reference::format rgb8{storage::u8, 3};
  constexpr reference::format f32{storage::f32};
  static constexpr reference::border edge{ap::border_mode::replicate};
  const auto gaussian = [](int size, storage type) {
    return [=](const picture& image) { return reference::gaussian(image, size, 0, type, edge); };
  };
  const auto convolve = [](int size) {
    return
        [=](const picture& image) { return correlate(image, reference::decode(convolution_taps(size).view()), edge); };
  };
  const std::vector<definition> all{
      {"gray_u8", rgb8, u8, [](const picture& image) { return gray(image, storage::u8); }},
      {"sobel_u8", u8, u8, [](const picture& image) { return edges(image, storage::u8, 0, false, edge); }},
      {"gaussian3_u8", u8, u8, gaussian(3, storage::u8)},
      {"gaussian5_u8", u8, u8, gaussian(5, storage::u8)},
      {"gaussian5_rgb8", rgb8, rgb8, gaussian(5, storage::u8)},
      {"gaussian5_f32", f32, f32, gaussian(5, storage::f32)},
      {"gaussian31_f32", f32, f32, gaussian(31, storage::f32)},
      {"convolve3_f32", f32, f32, convolve(3)},
      {"convolve5_f32", f32, f32, convolve(5)},
      {"convolve5_f64", {storage::f64}, {storage::f64}, convolve(5)},
      {"convolve7_f32", f32, f32, convolve(7)},
      {"edges_rgb8", rgb8, u8, [](const picture& image) { return edges(image, storage::u8, 3, false, edge); }}};
  const auto found = std::ranges::find(all, name, &definition::name);
  ap::detail::require(found != all.end(), "there is no workload ", name);
  return *found;
}

}  // namespace

workload filter_workload(const std::string& name, ap::extent size) {
  const definition found = definition_of(name);
  const auto expected = [=](const host_frames& input, ap::rectangle part, ap::index_t frame) {
    constexpr ap::index_t reach = 16;
    const ap::index_t left = std::min(part.x, reach);
    const ap::index_t top = std::min(part.y, reach);
    const ap::rectangle around{part.x - left, part.y - top, left + std::min(part.width + reach, size.width - part.x),
                               top + std::min(part.height + reach, size.height - part.y)};
    return found.expected(input.read(around, frame)).crop({left, top, part.width, part.height});
  };
  const double rounding = found.output.type == storage::f64 ? 4e-15 : 2e-6;
  return {{found.input, size}, {found.output, size}, expected, found.output.is_integer() ? 0 : rounding};
}

ap::host_image<float> convolution_taps(int size) {
  ap::host_image<float> taps({size, size});
  std::mt19937 random(1);
  std::uniform_real_distribution<float> weight(-1, 1);
  std::generate_n(taps.data(), size * size, [&] { return weight(random) / static_cast<float>(size); });
  return taps;
}

const std::vector<image_size>& image_sizes() {
  static const std::vector<image_size> sizes{
      {"", {8192, 8192}}, {"/8191x8192", {8191, 8192}}, {"/1920x1080", {1920, 1080}}};
  return sizes;
}

}  // namespace benchmarks
