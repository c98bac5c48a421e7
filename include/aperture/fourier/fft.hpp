// Plans for Fourier transforms. Include fftw.hpp to run them on the CPU, or cufft.cuh for the GPU. As in NumPy,
//
//     forward   X[k] =       sum over i of x[i] exp(-j 2 pi k i / n)
//     inverse   x[i] = 1 / n sum over k of X[k] exp(+j 2 pi k i / n)
//
// A plan owns its working memory, is move-only and serves one thread at a time. Its calls take any view. One with gaps
// between its rows, or whose pointer is not a multiple of a complex number's size, costs a copy.
#pragma once

#include <algorithm>

#include "aperture/fourier/detail/fft/launch.hpp"

namespace aperture {

/// The smallest size of at least `size` whose prime factors are 2, 3, 5 and 7, which transforms fastest.
/// Throws `argument_error` unless `size` is between 1 and 2^48.
inline index_t next_fast_size(index_t size) {
  detail::require(size >= 1 && size <= index_t{1} << 48, "next_fast_size: the size ", size, " is not from 1 to 2^48");
  index_t best = 2 * size;
  for (index_t sevens = 1; sevens < best; sevens *= 7) {
    for (index_t fives = sevens; fives < best; fives *= 5) {
      for (index_t odd = fives; odd < best; odd *= 3) {
        index_t candidate = odd;
        while (candidate < size) candidate *= 2;
        best = std::min(best, candidate);
      }
    }
  }
  return best;
}

struct fft_options {
  /// 2 transforms each frame, and 1 each row.
  int dimensions = 2;
  index_t frames = 1;
  /// False leaves out the inverse's 1 / n, and on the GPU the pass that it costs.
  bool scale_inverse = true;
};

namespace detail {

inline fft_shape checked_shape(const char* name, extent size, const fft_options& options, bool is_real) {
  require(size.width > 0 && size.height > 0, name, ": the size ", size, " is empty");
  require(options.frames > 0, name, ": frames is ", options.frames, ", but must be at least 1");
  require(options.dimensions == 1 || options.dimensions == 2, name, ": dimensions is ", options.dimensions,
          ", but must be 1 or 2");
  image_bytes(size, options.frames, 16);
  const bool columns = options.dimensions == 2 && size.height > 1;
  const auto points = static_cast<double>(columns ? size.area() : size.width);
  return {size, options.frames, columns, is_real, options.scale_inverse ? 1 / points : 1};
}

}  // namespace detail

APERTURE_BEGIN_PLAN

/// Transforms between complex images. The output may be the input. Calls throw `argument_error` unless both images have
/// the plan's size and frames.
template <real T, executor Executor>
class fft_plan {
  using space = memory_space_of<Executor>;

 public:
  /// Throws `argument_error` for an empty size or a bad option, and `memory_error` if the plan does not fit.
  APERTURE_HIDDEN fft_plan(const Executor& where, extent size, const fft_options& options = {})
      : engine_(where, detail::checked_shape("fft_plan", size, options, false)) {}

  template <image_of<const complex<T>, space> In, image_of<complex<T>, space> Out>
  APERTURE_HIDDEN void forward(const In& input, Out&& output) {
    engine_.transform(as_view(input), as_view(output), detail::fft_direction::forward);
  }
  template <image_of<const complex<T>, space> In, image_of<complex<T>, space> Out>
  APERTURE_HIDDEN void inverse(const In& input, Out&& output) {
    engine_.transform(as_view(input), as_view(output), detail::fft_direction::inverse);
  }

  /// The whole spectrum of a real image of any channel type, which the output must not overlap. A `real_fft_plan` gives
  /// half of it in about half the time.
  template <image_like In, image_of<complex<T>, space> Out>
    requires channel_type<typename view_of<const In>::value_type>
  APERTURE_HIDDEN void forward(const In& input, Out&& output) {
    detail::assert_memory<Executor, In, Out>();
    engine_.whole_spectrum_of(detail::readable(input), as_view(output));
  }

  template <image_of<complex<T>, space> Image>
  APERTURE_HIDDEN void forward(Image&& image) {
    forward(image, image);
  }
  template <image_of<complex<T>, space> Image>
  APERTURE_HIDDEN void inverse(Image&& image) {
    inverse(image, image);
  }

  [[nodiscard]] extent size() const { return engine_.shape().size; }

  /// The working memory that the plan holds.
  [[nodiscard]] index_t bytes() const { return engine_.bytes(); }

 private:
  detail::fft_engine<T, Executor> engine_;
};

/// Transforms between a real image and the half of its spectrum that has no negative frequency along x, as NumPy's
/// `rfft` and `rfft2` do. Neither call changes its input. It throws as `fft_plan` does.
template <real T, executor Executor>
class real_fft_plan {
  using space = memory_space_of<Executor>;

 public:
  /// `size` is the real image's.
  APERTURE_HIDDEN real_fft_plan(const Executor& where, extent size, const fft_options& options = {})
      : engine_(where, detail::checked_shape("real_fft_plan", size, options, true)) {}

  [[nodiscard]] extent size() const { return engine_.shape().size; }

  /// floor(width / 2) + 1 by the height.
  [[nodiscard]] extent spectrum_size() const { return engine_.shape().spectrum_size(); }

  template <image_of<const T, space> In, image_of<complex<T>, space> Out>
  APERTURE_HIDDEN void forward(const In& input, Out&& spectrum) {
    engine_.from_real(as_view(input), as_view(spectrum));
  }

  /// Whatever part of the spectrum no real image could have is dropped.
  template <image_of<const complex<T>, space> In, image_of<T, space> Out>
  APERTURE_HIDDEN void inverse(const In& spectrum, Out&& output) {
    engine_.to_real(as_view(spectrum), as_view(output));
  }

  [[nodiscard]] index_t bytes() const { return engine_.bytes(); }

 private:
  detail::fft_engine<T, Executor> engine_;
};

APERTURE_END_PLAN

template <real T, executor Executor>
APERTURE_HIDDEN fft_plan<T, Executor> make_fft_plan(const Executor& where, extent size,
                                                    const fft_options& options = {}) {
  return {where, size, options};
}

template <real T, executor Executor>
APERTURE_HIDDEN real_fft_plan<T, Executor> make_real_fft_plan(const Executor& where, extent size,
                                                              const fft_options& options = {}) {
  return {where, size, options};
}

}  // namespace aperture
