// The host's arithmetic for a shift: the width of a word, where each index goes, and the default shape of a block.
#pragma once

#include <algorithm>

#include "aperture/core/tuning.hpp"

namespace aperture::detail {

template <int Bytes>
struct APERTURE_MAY_ALIAS word_of {
  using part =
      std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  alignas(Bytes) part parts[Bytes / sizeof(part)];
};

/// A value for each axis of a stack.
template <class T>
struct per_axis {
  T x;
  T y;
  T frame;
};

/// Index i goes to (offset + sign i) mod count. With a sign of +1 that is a roll, and with -1 a reflection.
struct axis_map {
  index_t count;
  index_t offset = 0;
  index_t sign = 1;

  [[nodiscard]] APERTURE_INLINE index_t operator()(index_t index) const {
    const index_t moved = offset + sign * index;
    return moved + (moved < 0 ? count : moved >= count ? -count : 0);
  }
  [[nodiscard]] bool moves() const { return sign > 0 ? offset != 0 : count > 2 || offset != 0; }
};

/// The same memory as rows of another type.
template <class Word, class T, class Space>
image_view<Word, Space> as_words(const image_view<T, Space>& image) {
  const extent size{image.width() * index_t{sizeof(T)} / index_t{sizeof(Word)}, image.height()};
  return {reinterpret_cast<Word*>(image.data()), size, image.pitch(), {image.frames(), image.frame_stride()}};
}

/// Calls `use(Word{})` with the widest word that divides the rows of the images and a shift of `shift_bytes`.
template <class T, int Bytes = 16, class Use, class... Views>
void with_widest_word(index_t shift_bytes, const Use& use, const Views&... images) {
  if constexpr (Bytes > alignof(T)) {
    const bool fits = ((images.is_aligned(Bytes) && images.width() * index_t{sizeof(T)} % Bytes == 0) && ...);
    if (!fits || shift_bytes % Bytes != 0) return with_widest_word<T, Bytes / 2>(shift_bytes, use, images...);
  }
  use(word_of<Bytes>{});
}

struct shift_style {
  int block_x;
  int block_y;
  int resident_blocks;
  int words;  // for each thread, all in flight at once
  bool through_shared;
};

template <class Executor>
inline constexpr pixel_memory shift_memory_of =
    Executor::tuning_type::template value_or<pixel_memory>(pixel_memory::global);

/// The defaults are measured, and may change.
template <class Executor, class Word>
constexpr shift_style shift_style_of() {
  using tuned = typename Executor::tuning_type;
  static_assert(
      tuned::template has_only<block_shape, pixels_per_thread_kind, resident_blocks_kind, pixel_memory, rehearsal_kind>,
      "this tuning has a policy that does not apply to a shift");
  const auto block = tuned::template value_or<block_shape>(sizeof(Word) < 4 ? block_shape{32, 4} : block_shape{128, 2});
  const int words = std::clamp(32 / int{sizeof(Word)}, 1, 8);
  return {block.x, block.y, tuned::template value_or<resident_blocks_kind>(1),
          tuned::template value_or<pixels_per_thread_kind>(words), shift_memory_of<Executor> == pixel_memory::shared};
}

}  // namespace aperture::detail
