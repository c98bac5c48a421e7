// Rolls an image along its axes: the checks, the choice of a word, and the launches.
#pragma once

#include "aperture/core/detail/arguments.hpp"
#include "aperture/fourier/detail/shift/cpu.hpp"

namespace aperture::detail {

template <class Executor, class Word, class Space>
APERTURE_HIDDEN void swap_pairs(const Executor& where, const image_view<Word, Space>& image,
                                const per_axis<axis_map>& partner) {
  if (!partner.x.moves() && !partner.y.moves() && !partner.frame.moves()) return;
  const pairing pairs(partner);
  if constexpr (runs_gpu_tiles<Executor>) {
    const swap_program<Word, Space, shift_style_of<Executor, Word>()> program{image, pairs};
    backend<Space>::run_blocks(where, {program.grid.count(), 1}, 0, program);
  } else {
    swap_pairs_on_cpu(where, image, pairs);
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
  backend<Space>::run_blocks(where, {program.grid.count(), 1}, program.shared_bytes, program);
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
