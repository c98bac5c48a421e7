#include "benchmarks/image/network_input.hpp"

#include <random>

#include "tests/reference/interpolation.hpp"

namespace benchmarks {
namespace {

constexpr ap::extent video{1920, 1080};
constexpr ap::extent tensor{224, 224};

/// By BT.709's formulae, for limited range.
double colour_at(const host_frames& surface, ap::index_t x, ap::index_t y, ap::index_t channel) {
  const auto byte = [&](ap::index_t column, ap::index_t row) { return static_cast<int>(surface.bytes(column, row)); };
  const double luma = std::max(byte(x, y) - 16, 0) / 219.;
  const double blue = luma + 1.8556 * (byte(x / 2 * 2, video.height + y / 2) - 128) / 224;
  const double red = luma + 1.5748 * (byte(x / 2 * 2 + 1, video.height + y / 2) - 128) / 224;
  const double colours[]{red, (luma - 0.2126 * red - 0.0722 * blue) / 0.7152, blue};
  return reference::stored_as(255 * colours[channel], reference::storage::u8);
}

reference::picture expected_plane(const host_frames& surface, ap::rectangle part, ap::index_t plane) {
  const ap::rectangle box = network_boxes()[static_cast<std::size_t>(plane / 3)];
  const reference::source crop{{box.width, box.height}, 1, [&](ap::index_t x, ap::index_t y, int /*channel*/) {
                                 return colour_at(surface, box.x + x, box.y + y, plane % 3);
                               }};
  return each_value(resize(crop, {.size = tensor, .weight_bits = 8}, part), [&](double level) {
    return level * imagenet.scale.channel[plane % 3] + imagenet.offset.channel[plane % 3];
  });
}

}  // namespace

const std::vector<ap::rectangle>& network_boxes() {
  static const auto boxes = [] {
    std::minstd_rand random(1);
    const auto up_to = [&](ap::index_t most) { return static_cast<ap::index_t>(random()) % (most + 1); };
    std::vector<ap::rectangle> made(64);
    for (ap::rectangle& box : made) {
      const ap::extent size{50 + up_to(550), 50 + up_to(550)};
      box = {up_to(video.width - size.width), up_to(video.height - size.height), size.width, size.height};
    }
    return made;
  }();
  return boxes;
}

workload network_workload() {
  constexpr double one_level = 0.019;  // with the rounding to `half`; the library's colours have 20 bits of fraction
  return {{{reference::storage::u8}, {video.width, video.height * 3 / 2}},
          {{reference::storage::f16}, tensor, 3 * std::ssize(network_boxes())},
          expected_plane,
          one_level,
          20};
}

}  // namespace benchmarks
