// Plans for Fourier transforms. Include fftw.hpp to run them on the CPU, or cufft.cuh for the GPU.
#pragma once

#include <algorithm>

#include "aperture/core/executor.hpp"
#include "aperture/core/image.hpp"

namespace aperture {

/// The sign of the exponent in X[m] = sum over n of x[n] exp(sign j 2 pi m n / N). Neither divides by N.
enum class fft_direction : signed char { forward = -1, inverse = +1 };

namespace detail {

/// fftw.hpp and cufft.cuh each specialise it.
template <real T, class Space>
class fft_backend {
  static_assert(sizeof(T) == 0,
                "a Fourier transform needs <aperture/fourier/fftw.hpp> on the CPU, "
                "or <aperture/fourier/cufft.cuh> on the GPU");
};

}  // namespace detail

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

/// Transforms each row of a complex image, in place. Move-only; it serves one thread at a time.
template <real T, executor Executor>
class row_fft {
 public:
  using memory_space = memory_space_of<Executor>;

  /// Throws `argument_error` if `size` is empty, and `memory_error` if the plan does not fit.
  row_fft(const Executor& where, extent size, fft_direction direction)
      : size_(checked(size)), backend_(where, size, direction) {}

  /// Throws `argument_error` unless the image has the plan's size, no gap between its rows, and a pointer that is a
  /// multiple of a pixel's size.
  template <image_of<complex<T>, memory_space> Image>
  void transform(Image&& image) {
    const image_view<complex<T>, memory_space> rows = as_view(image);
    constexpr index_t pixel_bytes = sizeof(complex<T>);
    detail::require_shape("row_fft: the image", rows, size_);
    detail::require(rows.pitch() == rows.width() * pixel_bytes && rows.is_aligned(pixel_bytes),
                    "row_fft: the image must have no gap between its rows, and start on a multiple of ", pixel_bytes,
                    " bytes");
    backend_.transform(rows.data());
  }

  /// The working memory that the plan holds.
  [[nodiscard]] index_t bytes() const { return backend_.bytes(); }

 private:
  static extent checked(extent size) {
    detail::require(size.width > 0 && size.height > 0, "row_fft: the size ", size, " is empty");
    detail::image_bytes(size, 1, sizeof(complex<T>));
    return size;
  }

  extent size_;
  detail::fft_backend<T, memory_space> backend_;
};

}  // namespace aperture
