// Arithmetic on complex images, pixel by pixel. All the images of a call have one precision and one shape, and an
// output may be an input of its own type. Each call throws `argument_error` for another shape, or any other overlap.
#pragma once

#include "aperture/core/detail/arguments.hpp"
#include "aperture/core/detail/math.hpp"

namespace aperture {
namespace detail {

/// `op(a, b, output)`, where an image of one frame serves every frame.
template <class Op, class A, class B, class Out, class Space>
struct combine_pixels {
  image_view<const A, Space> a;
  image_view<const B, Space> b;
  image_view<Out, Space> output;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    for (index_t frame = 0; frame < output.frames(); ++frame) {
      output(x, y, frame) = Op{}(a(x, y, frame), b(x, y, b.frames() == 1 ? 0 : frame));
    }
  }
};

template <class Op, class A, class B, class Out>
concept gives = requires(A a, B b) {
  { Op{}(a, b) } -> std::same_as<Out>;
};

template <class Op, class Executor, class A, class B, class Out>
APERTURE_HIDDEN void combine(const char* name, const Executor& where, const A& first, const B& second, Out& output) {
  using space = memory_space_of<Executor>;
  assert_memory<Executor, A, Out>();
  assert_memory<Executor, B, Out>();
  const auto a = readable(first);
  const auto b = readable(second);
  const auto to = as_view(output);
  using first_pixel = typename view_of<const A>::value_type;
  using second_pixel = typename view_of<const B>::value_type;
  using result = typename view_of<Out>::value_type;
  using op = combine_pixels<Op, first_pixel, second_pixel, result, space>;
  static_assert(gives<Op, first_pixel, second_pixel, result>,
                "the images must be real or complex as the call's comment says, and of one precision");
  require_output(name, a, to);
  if (b.frames() == 1 && to.frames() != 1) {
    require(b.size() == to.size() && !may_overlap(b, to), name, ": the second image, of ", b.size(), ", must be ",
            to.size(), " and clear of the output");
  } else {
    require_output(name, b, to);
  }
  if constexpr (gives<Op, first_pixel, second_pixel, result>)
    backend<space>::for_each(where, to.size(), op{a, b, to}, 2 * to.frames());
}

struct product_op {
  template <real T, class Factor>
    requires std::same_as<Factor, T> || std::same_as<Factor, complex<T>>
  APERTURE_INLINE complex<T> operator()(const complex<T>& a, const Factor& b) const {
    return a * b;
  }
};

struct conjugate_product_op {
  template <real T>
  APERTURE_INLINE complex<T> operator()(const complex<T>& a, const complex<T>& b) const {
    return a * conj(b);
  }
};

struct intensity_op {
  template <real T>
  APERTURE_INLINE T operator()(const complex<T>& z, const complex<T>& /*again*/) const {
    return norm(z);
  }
};

struct from_polar_op {
  APERTURE_INLINE complex<float> operator()(float size, float angle) const {
    return {size * ::cosf(angle), size * ::sinf(angle)};
  }
  APERTURE_INLINE complex<double> operator()(double size, double angle) const {
    return {size * ::cos(angle), size * ::sin(angle)};
  }
};

template <real T, class Space>
struct polar_pixel {
  image_view<const complex<T>, Space> input;
  image_view<T, Space> magnitude;
  image_view<T, Space> phase;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    for (index_t frame = 0; frame < input.frames(); ++frame) {
      const complex<T> z = input(x, y, frame);
      magnitude(x, y, frame) = abs(z);
      phase(x, y, frame) = arg(z);
    }
  }
};

}  // namespace detail

/// a b, for a complex `a` and a real or complex `b`. Here and below, a second image of one frame serves every frame.
template <executor Executor, image_like A, image_like B, image_like Out>
APERTURE_HIDDEN void multiply(const Executor& where, const A& a, const B& b, Out&& output) {
  detail::combine<detail::product_op>("multiply", where, a, b, output);
}

/// a conj(b), as in a cross-correlation.
template <executor Executor, image_like A, image_like B, image_like Out>
APERTURE_HIDDEN void multiply_conjugate(const Executor& where, const A& a, const B& b, Out&& output) {
  detail::combine<detail::conjugate_product_op>("multiply_conjugate", where, a, b, output);
}

/// magnitude exp(j phase), with the phase in radians.
template <executor Executor, image_like Magnitude, image_like Phase, image_like Out>
APERTURE_HIDDEN void from_polar(const Executor& where, const Magnitude& magnitude, const Phase& phase, Out&& output) {
  detail::combine<detail::from_polar_op>("from_polar", where, magnitude, phase, output);
}

/// |z|, and the angle in radians from -pi to pi.
template <executor Executor, image_like In, image_like Magnitude, image_like Phase>
APERTURE_HIDDEN void to_polar(const Executor& where, const In& input, Magnitude&& magnitude, Phase&& phase) {
  using space = memory_space_of<Executor>;
  using number = typename view_of<Magnitude>::value_type;
  static_assert(
      image_of<const In, const complex<number>, space> && image_of<Magnitude, number, space> &&
          image_of<Phase, number, space>,
      "to_polar takes a complex image and two writable real ones, of one precision and in the executor's memory");
  const detail::polar_pixel<number, space> op{as_view(input), as_view(magnitude), as_view(phase)};
  detail::require_output("to_polar", op.input, op.magnitude);
  detail::require_output("to_polar", op.input, op.phase);
  detail::require(!detail::may_overlap(op.magnitude, op.phase), "to_polar: the magnitude and the phase overlap");
  detail::backend<space>::for_each(where, op.input.size(), op, 8 * op.input.frames());
}

/// |z|^2.
template <executor Executor, image_like In, image_like Out>
APERTURE_HIDDEN void intensity(const Executor& where, const In& input, Out&& output) {
  detail::combine<detail::intensity_op>("intensity", where, input, input, output);
}

}  // namespace aperture
