// Which part of the input each frame of the output shows, and where. A block works that out itself, since the boxes may
// be the result of an earlier kernel.
#pragma once

#include "aperture/core/view.hpp"
#include "aperture/image/detail/resize/taps.hpp"

namespace aperture::detail {

/// A rectangle inside an image that `resize` can take.
struct small_box {
  int x;
  int y;
  int width;
  int height;

  /// The part of any rectangle that is inside the image.
  APERTURE_INLINE static small_box of(const rectangle& box, extent image) {
    const auto within = [](index_t at, index_t last) {
      return static_cast<int>(smaller(larger(at, index_t{0}), last));
    };
    const auto end = [&](index_t start, index_t length, index_t last) {
      const index_t grown = larger(length, index_t{0});
      return start < 0 ? within(start + grown, last) : within(index_t{within(start, last)} + within(grown, last), last);
    };
    const int left = within(box.x, image.width);
    const int top = within(box.y, image.height);
    return {left, top, end(box.x, box.width, image.width) - left, end(box.y, box.height, image.height) - top};
  }
};

struct placement {
  static constexpr int most_held = 128;

  extent input{};
  extent output{};
  interpolation filter = interpolation::linear;
  bool antialias = false;
  bool letterbox = false;
  bool shares_input = false;  // whether one frame serves every box
  bool shares_box = false;    // and one box every frame
  /// No box is wider or higher.
  extent largest = input;
  /// The boxes are there, or else are `held` in the kernel's argument, which saves a launch to upload them.
  const rectangle* listed = nullptr;
  small_box held[most_held]{};

  [[nodiscard]] APERTURE_INLINE small_box source_of(index_t frame) const {
    return listed != nullptr ? small_box::of(listed[frame], input) : held[shares_box ? 0 : frame];
  }

  /// An empty box has no place. A letterboxed one has its shorter side rounded, and lies in the middle.
  [[nodiscard]] APERTURE_INLINE small_box target_of(const small_box& source) const {
    if (source.width == 0 || source.height == 0) return {};
    const auto fitted = [&](index_t room, index_t side, index_t other_room, index_t other_side) {
      const index_t in_proportion = letterbox ? (2 * side * other_room + other_side) / (2 * other_side) : room;
      return static_cast<int>(smaller(larger(in_proportion, index_t{1}), room));
    };
    const int width = fitted(output.width, source.width, output.height, source.height);
    const int height = fitted(output.height, source.height, output.width, source.width);
    return {static_cast<int>(output.width - width) / 2, static_cast<int>(output.height - height) / 2, width, height};
  }

  [[nodiscard]] APERTURE_INLINE resize_axis axis(int from, int to) const { return {from, to, filter, antialias}; }

  /// An axis with at least the taps of any box's. Rounding a letterboxed side can shrink it by a third more.
  [[nodiscard]] resize_axis steepest(bool across) const {
    const resize_axis x = axis(static_cast<int>(largest.width), static_cast<int>(output.width));
    const resize_axis y = axis(static_cast<int>(largest.height), static_cast<int>(output.height));
    resize_axis chosen = across ? x : y;
    if (letterbox) chosen.scale = 1.5 * std::max(x.scale, y.scale) + 1e-3;
    return chosen;
  }
};

}  // namespace aperture::detail
