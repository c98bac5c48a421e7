// Rolls an image along its axes: the checks, the choice of a word, and the launches.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "aperture/core/cpu.hpp"
#include "aperture/core/detail/arguments.hpp"
#include "aperture/fourier/detail/shift_programs.hpp"

namespace aperture::detail {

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

template <class Executor, class Word, class Space>
APERTURE_HIDDEN void swap_pairs(const Executor& where, const image_view<Word, Space>& image,
                                const per_axis<axis_map>& partner) {
  if (!partner.x.moves() && !partner.y.moves() && !partner.frame.moves()) return;
  const pairing pairs(partner);
  if constexpr (runs_gpu_tiles<Executor>) {
    const swap_program<Word, Space, shift_style_of<Executor, Word>()> program{image, pairs};
    backend<Space>::run_blocks(where, program.grid.blocks(), 0, program);
  } else {
    backend<Space>::for_each_row(where, pairs.size.y * pairs.size.frame, pairs.size.x, [pairs, image](index_t row) {
      for (index_t x = 0; x < pairs.size.x; x += 8)
        pairs.swap<8>(image, {x, row % pairs.size.y, row / pairs.size.y}, 1);
    });
  }
}

/// A roll by half an axis swaps its halves. Any other roll by s is two reflections, i -> -i and then i -> s - i, and a
/// reflection is only swaps too. So no element waits in other memory.
template <class Executor, class Word, class Space>
APERTURE_HIDDEN void roll_words_in_place(const Executor& where, const image_view<Word, Space>& image,
                                         const per_axis<index_t>& shift) {
  for (const bool second : {false, true}) {
    const auto map = [&](index_t count, index_t by) {
      if (by == 0 || 2 * by == count) return axis_map{count, second ? 0 : by};
      return axis_map{count, second ? by : 0, -1};
    };
    swap_pairs(where, image,
               {map(image.width(), shift.x), map(image.height(), shift.y), map(image.frames(), shift.frame)});
  }
}

/// Each shift is at least 0, and less than its axis.
template <class Executor, class T, class Space>
APERTURE_HIDDEN void roll_in_place(const Executor& where, const image_view<T, Space>& image,
                                   const per_axis<index_t>& shift) {
  if (image.empty()) return;
  const index_t bytes = shift.x * index_t{sizeof(T)};
  const auto roll_as = [&]<class Word>(Word /*type*/) {
    roll_words_in_place(where, as_words<Word>(image), {bytes / index_t{sizeof(Word)}, shift.y, shift.frame});
  };
  with_widest_word<T>(bytes, roll_as, image);
}

template <class Executor, class Input, class Word, class Space>
APERTURE_HIDDEN void roll_words(const Executor& where, const Input& input, const image_view<Word, Space>& output,
                                const per_axis<index_t>& shift) {
  const roll_program<Word, Input, Space, shift_style_of<Executor, Word>()> program{input, output, shift};
  backend<Space>::run_blocks(where, program.grid.blocks(), program.shared_bytes, program);
}

/// On the CPU a row is two copies.
APERTURE_OUT_OF_LINE void roll_bytes(const cpu& where, host_view<const std::byte> input, host_view<std::byte> output,
                                     const per_axis<index_t>& shift) {
  const auto wrapped = static_cast<std::size_t>(shift.x);
  const auto kept = static_cast<std::size_t>(input.width()) - wrapped;
  backend<host_memory>::for_each_row(where, input.height() * input.frames(), input.width() / 16, [&](index_t row) {
    const index_t y = row % input.height();
    const index_t frame = row / input.height();
    std::byte* to = output.row((y + shift.y) % input.height(), (frame + shift.frame) % input.frames());
    std::memcpy(to + wrapped, input.row(y, frame), kept);
    std::memcpy(to, input.row(y, frame) + kept, wrapped);
  });
}

template <class Executor, class In, class T, class Space>
APERTURE_HIDDEN void roll(std::string_view name, const Executor& where, const In& input,
                          const image_view<T, Space>& output, const per_axis<index_t>& shift) {
  static_assert(std::same_as<typename view_of<const In>::value_type, T>, "the two images must have one element type");
  const image_view<const T, Space> from = as_view(input);
  require_output(name, from, output);
  if (is_same_memory(from, output)) return roll_in_place(where, output, shift);
  if (from.empty()) return;

  const index_t bytes = shift.x * index_t{sizeof(T)};
  if constexpr (!runs_gpu_tiles<Executor>) {
    roll_bytes(where, as_words<const std::byte>(from), as_words<std::byte>(output), {bytes, shift.y, shift.frame});
  } else if constexpr (shift_memory_of<Executor> == pixel_memory::texture) {
    static_assert(requires { input.ref(); }, "this tuning needs a `texture` as the input");
    roll_words(where, input.ref(), output, shift);
  } else {
    const auto roll_as = [&]<class Word>(Word /*type*/) {
      roll_words(where, as_words<const Word>(from), as_words<Word>(output),
                 {bytes / index_t{sizeof(Word)}, shift.y, shift.frame});
    };
    with_widest_word<T>(bytes, roll_as, from, output);
  }
}

}  // namespace aperture::detail
