#include "benchmarks/image/workloads.hpp"

#include <algorithm>
#include <random>

#include "tests/reference/filters.hpp"

namespace benchmarks {

using reference::picture;
using reference::storage;

workload workload_named(const std::string& name) {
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
  const std::vector<workload> all{
      {"gray_u8", rgb8, u8, [](const picture& image) { return gray(image, storage::u8); }},
      {"sobel_u8", u8, u8, [](const picture& image) { return edges(image, storage::u8, 0, false, edge); }},
      {"gaussian3_u8", u8, u8, gaussian(3, storage::u8)},
      {"gaussian5_u8", u8, u8, gaussian(5, storage::u8)},
      {"gaussian5_rgb8", rgb8, rgb8, gaussian(5, storage::u8)},
      {"gaussian5_f32", f32, f32, gaussian(5, storage::f32)},
      {"gaussian31_f32", f32, f32, gaussian(31, storage::f32)},
      {"convolve3_f32", f32, f32, convolve(3)},
      {"convolve5_f32", f32, f32, convolve(5)},
      {"convolve7_f32", f32, f32, convolve(7)},
      {"edges_rgb8", rgb8, u8, [](const picture& image) { return edges(image, storage::u8, 3, false, edge); }}};
  const auto found = std::ranges::find(all, name, &workload::name);
  ap::detail::require(found != all.end(), "there is no workload ", name);
  return *found;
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

const ap::host_image<std::byte>& noise(reference::format type, ap::extent size) {
  static ap::host_image<std::byte> bytes;
  const ap::extent shape{size.width * type.bytes(), size.height};
  if (bytes.size() == shape) return bytes;
  bytes = ap::host_image<std::byte>(shape);
  ap::detail::parallel_for(ap::cpu{}.thread_count(), size.height, [&](ap::index_t y, int /*worker*/) {
    // Bytes under 96 leave most of Sobel's magnitudes unsaturated, and so checked.
    std::minstd_rand random(static_cast<unsigned>(y * 7919 + 1));
    std::byte* row = bytes.view().row(y);
    if (type.is_integer()) {
      std::generate_n(row, shape.width, [&] { return static_cast<std::byte>(random() % 96); });
    } else {
      std::generate_n(reinterpret_cast<float*>(row), size.width,
                      [&] { return static_cast<float>(random()) * 0x1p-31F; });
    }
  });
  return bytes;
}

void require_right(const workload& work, const ap::host_image<std::byte>& output, ap::extent size) {
  constexpr ap::index_t side = 72;
  constexpr ap::index_t reach = 16;
  const auto read = [](const ap::host_image<std::byte>& bytes, reference::format type, ap::rectangle part) {
    return decode(&bytes(part.x * type.bytes(), part.y), bytes.width(), {part.width, part.height}, type);
  };
  for (int window = 0; window < 25; ++window) {
    const ap::rectangle part{window % 5 * (size.width - side) / 4, window / 5 * (size.height - side) / 4, side, side};
    const ap::index_t left = std::min(part.x, reach);
    const ap::index_t top = std::min(part.y, reach);
    const ap::rectangle around{part.x - left, part.y - top, left + std::min(side + reach, size.width - part.x),
                               top + std::min(side + reach, size.height - part.y)};
    const picture want = work.expected(read(noise(work.input, size), work.input, around)).crop({left, top, side, side});
    const double error = largest_difference(read(output, work.output, part), want);
    ap::detail::require(error <= (work.output.is_integer() ? 0 : 2e-6), "the result is wrong by ", error, " near (",
                        part.x, ", ", part.y, ")");
  }
}

double traffic(const workload& work, ap::extent size) {
  return static_cast<double>(size.area() * (work.input.bytes() + work.output.bytes()));
}

}  // namespace benchmarks
