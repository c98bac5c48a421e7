// Grey-scale morphology: the least or the largest value under a structuring element.
//
//     dilate: output(x, y) = the largest input(x + i - anchor.x, y + j - anchor.y) for which element[j][i] is not 0
//
// The element is not flipped, as in OpenCV. Channels are filtered apart. A NaN under the element gives NaN.
#pragma once

#include "aperture/image/convolution.hpp"
#include "aperture/image/detail/stencil/ops/rank.hpp"

namespace aperture {

/// The `extent` of a rectangle, or a mask: a `tap_grid` in which any number but 0 marks a pixel that counts.
template <class Element>
concept structuring_element = std::same_as<Element, extent> || tap_grid<Element>;

struct morphology_options {
  border_mode border = border_mode::constant;
  /// Without one, a constant border does not count, as in OpenCV.
  std::optional<channel_values> border_value = std::nullopt;
  /// As in `stencil_options`.
  std::optional<rectangle> region = std::nullopt;
  /// By default (floor(width / 2), floor(height / 2)).
  std::optional<anchor_point> anchor = std::nullopt;
};

namespace detail {

enum class extreme : unsigned char { least, largest };

/// A structuring element that has been checked.
struct checked_element {
  cell size;
  cell anchor;
  std::vector<double> mask;  // the weights of `maximum`, row by row; none for a rectangle

  checked_element(extent shape, std::optional<anchor_point> at) {
    require(shape.width > 0 && shape.height > 0 && std::max(shape.width, shape.height) <= most_taps / 2,
            "morphology: the element is ", shape, ", but each side must be from 1 to ", most_taps / 2);
    size = {static_cast<int>(shape.width), static_cast<int>(shape.height)};
    anchor = at ? cell{at->x, at->y} : cell{size.column / 2, size.row / 2};
    require(is_inside({anchor.column, anchor.row, 1, 1}, shape), "morphology: the anchor (", anchor.column, ", ",
            anchor.row, ") is not inside an element of ", shape);
  }

  template <tap_grid Mask>
  checked_element(const Mask& given, std::optional<anchor_point> at)
      : checked_element(size_of_grid("morphology: the mask", given), at) {
    require(index_t{size.column} * size.row <= most_taps, "morphology: a mask has at most ", most_taps, " pixels");
    mask = values_of_grid(given);
    for (double& weight : mask) weight = weight != 0 ? -1 : 0;
    require(std::ranges::count(mask, -1) > 0, "morphology: the mask is all 0");
  }

  [[nodiscard]] bool is_centred() const { return anchor.column == size.column / 2 && anchor.row == size.row / 2; }
  [[nodiscard]] bool is_rectangle() const { return std::ranges::count(mask, 0) == 0; }
};

inline constexpr int masked = -1;

/// `Size` is that of a small centred square, or 0 for any rectangle, or `masked`.
template <int Size>
struct extreme_stage {
  checked_element element;
  extreme wanted;
  bool ignores_constant = false;

  using is_stage = void;
  template <class In>
  using result = In;

  template <class In, class Out, class Binder>
  auto bind([[maybe_unused]] Binder& context) const {
    assert_pixel_types<In, Out>();
    using channel = channel_of<In>;
    using reduction = maximum<channel, compares_pairs<In, Out>>;
    const ranked_value<channel, Out> finish{rank_order<channel>::of(wanted == extreme::least)};
    const In outside = ignores_constant ? pixel_of<In>(wanted == extreme::least ? HUGE_VAL : -HUGE_VAL)
                                        : context.template border_pixel<In>();
    if constexpr (Size > 0) {
      return std::tuple{link<extreme_op<In, Out, Size>>{{{}, finish}, outside}};
    } else if constexpr (Size == masked) {
      using table = typename Binder::template any_size_table<int, padded_taps(31, 31)>;
      any_size_op<In, Out, reduction, false, ranked_value<channel, Out>, table> op{
          {}, element.size, element.anchor, {finish.order}, finish, {}};
      op.template set_taps<int>(context, element.mask);
      return std::tuple{link<decltype(op)>{op, outside}};
    } else {
      const two_passes<In, Out, reduction, maximum<channel, reduction::pairs, true>, ranked_value<channel, Out>,
                       equal_taps>
          passes(element.size, element.anchor, {finish.order}, finish);
      return passes.linked(outside, [](auto key) { return key; });
    }
  }
};

template <class Element>
using extreme_stage_for = extreme_stage<std::same_as<Element, extent> ? 0 : masked>;

/// Runs a stage for each of `steps`, with the fastest op that the element allows.
template <executor Executor, class In, class Out, class Element, class... Steps>
APERTURE_HIDDEN void run_morphology(std::string_view name, const Executor& where, const In& input, Out& output,
                                    const Element& given, const morphology_options& options, Steps... steps) {
  const checked_element element(given, options.anchor);
  const auto run = [&]<int Size>() {
    run_chain(name, where, input, output, (extreme_stage<Size>{element, steps, !options.border_value} | ...),
              {options.border, options.border_value.value_or(0), options.region});
  };
  if constexpr (tap_grid<Element>) {
    if (!element.is_rectangle()) return run.template operator()<masked>();
  }
  with_usual_size<5>(element.is_centred() ? element.size.column : 0, element.size.row, run);
}

}  // namespace detail

namespace stage {

/// As the calls of the same names, but with the border that `apply` is given: `erode({5, 5})`, or `erode(mask)`.
template <structuring_element Element = extent>
auto erode(const Element& element, std::optional<anchor_point> anchor = std::nullopt) {
  return detail::extreme_stage_for<Element>{{element, anchor}, detail::extreme::least};
}

template <structuring_element Element = extent>
auto dilate(const Element& element, std::optional<anchor_point> anchor = std::nullopt) {
  return detail::extreme_stage_for<Element>{{element, anchor}, detail::extreme::largest};
}

template <structuring_element Element = extent>
auto open(const Element& element, std::optional<anchor_point> anchor = std::nullopt) {
  return stage::erode(element, anchor) | stage::dilate(element, anchor);
}

template <structuring_element Element = extent>
auto close(const Element& element, std::optional<anchor_point> anchor = std::nullopt) {
  return stage::dilate(element, anchor) | stage::erode(element, anchor);
}

}  // namespace stage

/// The least value under the element. A rectangle's cost hardly grows with its size; a mask's grows with its area.
/// Throws `argument_error` as `apply` does, and for an element that is empty or does not hold its anchor.
template <executor Executor, image_like In, image_like Out, structuring_element Element = extent>
APERTURE_HIDDEN void erode(const Executor& where, const In& input, Out&& output, const Element& element,
                           const morphology_options& options = {}) {
  detail::run_morphology("erode", where, input, output, element, options, detail::extreme::least);
}

/// The largest value, likewise.
template <executor Executor, image_like In, image_like Out, structuring_element Element = extent>
APERTURE_HIDDEN void dilate(const Executor& where, const In& input, Out&& output, const Element& element,
                            const morphology_options& options = {}) {
  detail::run_morphology("dilate", where, input, output, element, options, detail::extreme::largest);
}

/// `erode` and then `dilate`, which removes bright specks that are smaller than the element.
template <executor Executor, image_like In, image_like Out, structuring_element Element = extent>
APERTURE_HIDDEN void open(const Executor& where, const In& input, Out&& output, const Element& element,
                          const morphology_options& options = {}) {
  detail::run_morphology("open", where, input, output, element, options, detail::extreme::least,
                         detail::extreme::largest);
}

/// `dilate` and then `erode`, which fills dark ones.
template <executor Executor, image_like In, image_like Out, structuring_element Element = extent>
APERTURE_HIDDEN void close(const Executor& where, const In& input, Out&& output, const Element& element,
                           const morphology_options& options = {}) {
  detail::run_morphology("close", where, input, output, element, options, detail::extreme::largest,
                         detail::extreme::least);
}

}  // namespace aperture
