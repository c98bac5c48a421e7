#include "benchmarks/image/filter_workloads.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "tests/reference/filters.hpp"

namespace benchmarks {

using reference::picture;
using reference::storage;

namespace {

constexpr reference::border edge{ap::border_mode::replicate};

picture expected_of(const filter_name& name, const picture& image) {
  const storage type = name.type.type;
  const int size = name.taps();
  const std::vector<double> mean(static_cast<std::size_t>(size), 1. / size);
  if (name.kind == "gray") return gray(image, type);
  if (name.kind == "sobel" || name.kind == "edges")
    return edges(image, type, name.kind == "edges" ? 3 : 0, false, edge);
  if (name.kind == "gaussian" || name.kind == "sigma") return gaussian(image, size, name.sigma(), type, edge);
  if (name.kind == "box") return correlate(image, mean, mean, edge);
  if (name.kind == "median") return ranked(image, reference::ones({size, size}), size * size / 2, edge);
  if (name.kind == "dilate" || name.kind == "own_stencil")
    return extreme(image, reference::ones({size, size}), false, edge);
  ap::detail::require(name.kind == "convolve", "there is no workload ", name.kind);
  return stored_as(correlate(image, reference::decode(convolution_taps(size).view()), edge), type);
}

/// `size` is the larger image's. A part that is checked needs a margin of two pixels of the smaller image.
workload pyramid_workload(const filter_name& name, ap::extent size) {
  const bool down = name.kind == "pyramid_down";
  const ap::extent half{(size.width + 1) / 2, (size.height + 1) / 2};
  const auto expected = [=](const host_frames& input, ap::rectangle part, ap::index_t frame) {
    const int scale = down ? 1 : 2;
    const ap::index_t left = std::max<ap::index_t>(part.x / scale - 2, 0);
    const ap::index_t top = std::max<ap::index_t>(part.y / scale - 2, 0);
    const ap::extent small{std::min(part.width + 5, half.width - left), std::min(part.height + 5, half.height - top)};
    const ap::extent large{std::min(2 * small.width, size.width - 2 * left),
                           std::min(2 * small.height, size.height - 2 * top)};
    const picture level =
        down ? pyramid_down(input.read({2 * left, 2 * top, large.width, large.height}, frame), small, edge)
             : pyramid_up(input.read({left, top, small.width, small.height}, frame), large);
    return level.crop({part.x - scale * left, part.y - scale * top, part.width, part.height});
  };
  return {{name.type, down ? size : half}, {name.type, down ? half : size}, expected, 0.5};
}

}  // namespace

filter_name::filter_name(const std::string& name) {
  const std::size_t end = name.rfind('_');
  const std::size_t digits = std::min(name.find_first_of("123456789"), end);
  kind = name.substr(0, digits);
  if (digits < end) number = std::stoi(name.substr(digits));
  const std::map<std::string, reference::format> types{{"u8", {storage::u8}},
                                                       {"rgb8", {storage::u8, 3}},
                                                       {"u16", {storage::u16}},
                                                       {"f32", {storage::f32}},
                                                       {"f64", {storage::f64}}};
  type = types.at(name.substr(end + 1));
}

workload filter_workload(const std::string& text, ap::extent size) {
  const filter_name name(text);
  if (name.kind.starts_with("pyramid")) return pyramid_workload(name, size);
  const auto expected = [=](const host_frames& input, ap::rectangle part, ap::index_t frame) {
    const ap::index_t reach = name.taps() / 2 + 1;
    const ap::index_t left = std::min(part.x, reach);
    const ap::index_t top = std::min(part.y, reach);
    const ap::rectangle around{part.x - left, part.y - top, left + std::min(part.width + reach, size.width - part.x),
                               top + std::min(part.height + reach, size.height - part.y)};
    const picture whole = expected_of(name, input.read(around, frame)).crop({left, top, part.width, part.height});
    return name.kind == "box" ? stored_as(whole, name.type.type) : whole;
  };
  const reference::format input{name.type.type, name.kind == "gray" ? 3 : name.type.channels};
  const reference::format output{name.type.type, name.kind == "edges" ? 1 : name.type.channels};
  const double rounding = output.type == storage::f64 ? 4e-15 : 2e-6;
  const double steps = name.kind == "convolve" ? 1 : 0;  // A sum in `float` may lie just across a half.
  return {{input, size}, {output, size}, expected, output.is_integer() ? steps : rounding};
}

const std::vector<std::string>& filter_names() {
  static const std::vector<std::string> names{
      "sobel_u8",    "gaussian3_u8",   "gaussian5_u8",   "sigma1_u8",     "sigma2_u8",       "sigma5_u8",
      "box15_u8",    "box51_u8",       "box301_u8",      "convolve5_u8",  "own_stencil_u8",  "dilate3_u8",
      "dilate15_u8", "dilate101_u8",   "median3_u8",     "median5_u8",    "pyramid_down_u8", "pyramid_up_u8",
      "gray_u8",     "gaussian5_rgb8", "sigma1_rgb8",    "sigma2_rgb8",   "sigma5_rgb8",     "edges_rgb8",
      "sigma2_u16",  "gaussian5_f32",  "gaussian31_f32", "sigma2_f32",    "sigma5_f32",      "sigma20_f32",
      "box51_f32",   "box301_f32",     "convolve3_f32",  "convolve5_f32", "convolve7_f32",   "convolve15_f32"};
  return names;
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
