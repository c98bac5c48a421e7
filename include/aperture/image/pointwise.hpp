// Calls in which each pixel depends on that pixel alone. All of them work in place, and throw `argument_error` if
// the shapes disagree.
#pragma once

#include "aperture/image/chain.hpp"
#include "aperture/image/detail/stencil/ops/pointwise.hpp"

namespace aperture {

/// Of the first three channels. A fourth is alpha.
enum class channel_order : unsigned char { rgb, bgr };

struct gray_options {
  channel_order order = channel_order::rgb;
};

struct conversion_options {
  double scale = 1;
  double offset = 0;
};

namespace stage {

/// As `to_gray`.
struct gray {
  channel_order order = channel_order::rgb;

  using is_stage = void;
  template <class In>
  using result = channel_of<In>;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    detail::require(order <= channel_order::bgr, "gray: order is ", static_cast<int>(order),
                    ", which is no channel_order");
    return std::tuple{context.linked(detail::gray_op<In, Out>(order == channel_order::bgr))};
  }
};

/// As `aperture::convert`, to channels of type `Channel`.
template <channel_type Channel>
struct convert {
  double scale = 1;
  double offset = 0;

  using is_stage = void;
  template <class In>
  using result = detail::complex_like<with_channel<detail::parts_of<In>, Channel>, In>;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    using from = detail::parts_of<In>;
    using to = detail::parts_of<Out>;
    static_assert(std::same_as<channel_of<to>, Channel>, "stage::convert gives another type than the output has");
    if constexpr (detail::complex_number<Out>) {
      static_assert(channel_count<from> <= 2, "a complex pixel is made from one channel or from two");
      return std::tuple{context.linked(detail::normalize_op<from, to>(scale, {offset, 0}))};
    } else {
      return std::tuple{context.linked(detail::convert_op<from, to>{{}, {scale, offset}})};
    }
  }
};

/// scale x + offset, with a scale and an offset for each channel, in the arithmetic of `convert`. It hands on `float`,
/// or `double` if it is given that.
struct normalize {
  channel_values scale = 1;
  channel_values offset = 0;

  using is_stage = void;
  template <class In>
  using result = with_channel<In, detail::working_type<In>>;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    static_assert(channel_count<In> == channel_count<Out>, "the output must have as many channels as the input");
    return std::tuple{context.linked(detail::normalize_op<In, Out>(scale, offset))};
  }
};

/// As `aperture::transform`. The next stage gets the type that `function` returns.
template <class Function>
struct transform {
  Function function;

  using is_stage = void;
  template <class In>
  using result = typename detail::user_result<Function, In>::type;

  template <class In, class Out, class Binder>
  auto bind(Binder& context) const {
    return std::tuple{context.linked(detail::transform_op<In, Out, Function>{{}, function})};
  }
};

template <class Function>
transform(Function) -> transform<Function>;

}  // namespace stage

/// Integers: (9798 R + 19235 G + 3735 B + 16384) >> 15, as OpenCV. Floating point: 0.299 R + 0.587 G + 0.114 B.
/// Alpha is ignored, so a pixel of one or two channels gives its first. The result is then cast to the output's type.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void to_gray(const Executor& where, const In& input, Out&& output, const gray_options& options = {}) {
  detail::run_chain<detail::pixel_rule::channel_types>("to_gray", where, input, output, stage::gray{options.order}, {},
                                                       true);
}

/// `saturate_cast` of scale x + offset, for each channel. It is computed in `float` unless either image is `double`.
/// A complex output takes the offset in its real part, and may be made from one channel or from two.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void convert(const Executor& where, const In& input, Out&& output,
                             const conversion_options& options = {}) {
  using out = typename view_of<Out>::value_type;
  constexpr auto rule = detail::complex_number<out> ? detail::pixel_rule::any : detail::pixel_rule::linear;
  const stage::convert<channel_of<detail::parts_of<out>>> conversion{options.scale, options.offset};
  detail::run_chain<rule>("convert", where, input, output, conversion, {}, true);
}

/// `saturate_cast` of `function(pixel)`. For the GPU, the function's call operator is `APERTURE_HOST_DEVICE`. Pixels
/// may be of any plain type, such as `complex`.
template <executor Executor, image_like In, image_like Out, class Function>
APERTURE_HIDDEN void transform(const Executor& where, const In& input, Out&& output, const Function& function) {
  detail::run_chain<detail::pixel_rule::any>("transform", where, input, output, stage::transform<Function>{function},
                                             {}, true);
}

/// The same for `function(first_pixel, second_pixel)`.
template <executor Executor, image_like First, image_like Second, image_like Out, class Function>
APERTURE_HIDDEN void transform(const Executor& where, const First& first, const Second& second, Out&& output,
                               const Function& function) {
  detail::assert_filterable<Executor, First, Out>();
  detail::assert_filterable<Executor, Second, Out>();
  static_assert(!Executor::tuning_type::template has<detail::pixel_memory>, "two images are read from global memory");
  using a = typename view_of<const First>::value_type;
  using b = typename view_of<const Second>::value_type;
  const auto target = as_view(output);
  const rectangle all = detail::checked_region("transform", as_view(first), target, {});
  detail::require_shape("transform: the second input", as_view(second), target.size(), target.frames());

  const detail::safe_input<a, Executor> one(where, as_view(first), target, true);
  const detail::safe_input<b, Executor> other(where, as_view(second), target, true);
  const detail::zip_reader<a, b, memory_space_of<Executor>> reader{detail::reader_of(one.view()),
                                                                   detail::reader_of(other.view())};
  detail::launch_stages<detail::both<a, b>, typename view_of<Out>::value_type>(
      where, [&](index_t /*left*/) { return reader; }, detail::chain_job::of(target.size(), {}, all, target), {},
      std::tuple{stage::transform{detail::unzipped<Function>{function}}});
}

}  // namespace aperture
