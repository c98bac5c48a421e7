// Stands between a plan and cuFFT or FFTW, which get only dense and aligned arrays.
#pragma once

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/arguments.hpp"
#include "aperture/core/detail/memory/scratch.hpp"

namespace aperture::detail {

/// The sign of the exponent.
enum class fft_direction : signed char { forward = -1, inverse = +1 };

struct fft_shape {
  extent size;
  index_t frames;
  bool columns;  // whether they are transformed too
  bool is_real;
  double inverse_scale;

  [[nodiscard]] extent spectrum_size() const { return {is_real ? size.width / 2 + 1 : size.width, size.height}; }
};

/// fftw.hpp and cufft.cuh each specialise it, with
///
///   transform   complex to complex, times a scale; the output may be the input
///   from_real   real to complex
///   to_real     complex to real, unscaled; it may overwrite its input
template <real T, class Space>
class fft_backend {
  static_assert(sizeof(T) == 0,
                "a Fourier transform needs <aperture/fourier/fftw.hpp> on the CPU, "
                "or <aperture/fourier/cufft.cuh> on the GPU");
};

/// Scales half a spectrum. The columns that are their own mirror image are given the symmetry of a real image's,
/// without which cuFFT's result is undefined.
template <real T, class Space>
struct copy_half_spectrum {
  image_view<const complex<T>, Space> from;
  image_view<complex<T>, Space> to;
  index_t real_width;
  bool columns;
  T scale;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const index_t opposite = columns && y > 0 ? from.height() - y : y;
    for (index_t frame = 0; frame < from.frames(); ++frame) {
      complex<T> value = from(x, y, frame);
      if (x == 0 || 2 * x == real_width) value = (value + conj(from(x, opposite, frame))) * T{0.5};
      store_aligned(&to(x, y, frame), value * scale);
    }
  }
};

template <real T, class Real, class Space>
struct make_complex {
  image_view<const Real, Space> from;
  image_view<complex<T>, Space> to;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    for (index_t frame = 0; frame < from.frames(); ++frame)
      store_aligned(&to(x, y, frame), complex<T>{saturate_cast<T>(from(x, y, frame)), 0});
  }
};

template <real T, executor Executor>
class APERTURE_HIDDEN fft_engine {
  using space = memory_space_of<Executor>;
  template <class Pixel>
  using view = image_view<Pixel, space>;

 public:
  fft_engine(const Executor& where, const fft_shape& shape)
      : where_(where), shape_(shape), backend_(where, shape), scratch_(where) {}

  void transform(view<const complex<T>> input, view<complex<T>> output, fft_direction direction) {
    require_shapes("fft_plan: the input", input, "fft_plan: the output", output);
    const auto scale = static_cast<T>(direction == fft_direction::inverse ? shape_.inverse_scale : 1);
    write_densely(output, [&](view<complex<T>> dense) {
      const bool direct = is_dense(input) && (input.data() == dense.data() || !may_overlap(input, dense));
      read_densely(input, direct,
                   [&](const complex<T>* from) { backend_.transform(from, dense.data(), direction, scale); });
    });
  }

  template <channel_type Real>
  void whole_spectrum_of(view<const Real> input, view<complex<T>> output) {
    require_shapes("fft_plan: the input", input, "fft_plan: the output", output);
    require(!may_overlap(input, output), "fft_plan: the output overlaps a real input");
    write_densely(output, [&](view<complex<T>> dense) {
      backend<space>::for_each(where_, input.size(), make_complex<T, Real, space>{input, dense}, shape_.frames);
      backend_.transform(dense.data(), dense.data(), fft_direction::forward, 1);
    });
  }

  void from_real(view<const T> input, view<complex<T>> spectrum) {
    require_shapes("real_fft_plan: the input", input, "real_fft_plan: the spectrum", spectrum);
    write_densely(spectrum, [&](view<complex<T>> dense) {
      read_densely(input, is_dense(input) && !may_overlap(input, dense),
                   [&](const T* from) { backend_.from_real(from, dense.data()); });
    });
  }

  void to_real(view<const complex<T>> spectrum, view<T> output) {
    require_shapes("real_fft_plan: the output", output, "real_fft_plan: the spectrum", spectrum);
    with_scratch_like(spectrum, [&](view<complex<T>> expendable) {
      backend<space>::for_each(where_, spectrum.size(),
                               copy_half_spectrum<T, space>{spectrum, expendable, shape_.size.width, shape_.columns,
                                                            static_cast<T>(shape_.inverse_scale)},
                               shape_.frames);
      write_densely(output, [&](view<T> dense) { backend_.to_real(expendable.data(), dense.data()); });
    });
  }

  [[nodiscard]] const fft_shape& shape() const { return shape_; }
  [[nodiscard]] index_t bytes() const { return backend_.bytes() + scratch_.peak_bytes(); }

 private:
  template <class Signal, class Spectrum>
  void require_shapes(const char* name, const Signal& signal, const char* spectrum_name,
                      const Spectrum& spectrum) const {
    require_shape(name, signal, shape_.size, shape_.frames);
    require_shape(spectrum_name, spectrum, shape_.spectrum_size(), shape_.frames);
  }

  template <class Pixel>
  static bool is_dense(const view<Pixel>& image) {
    const index_t row_bytes = image.width() * index_t{sizeof(Pixel)};
    return (image.height() == 1 || image.pitch() == row_bytes) &&
           (image.frames() == 1 || image.frame_stride() == row_bytes * image.height()) &&
           reinterpret_cast<std::uintptr_t>(image.data()) % sizeof(complex<T>) == 0;
  }

  template <class Pixel, class Use>
  void with_scratch_like(const view<Pixel>& image, const Use& use) {
    const auto memory = scratch_.template take<std::remove_const_t<Pixel>>(image.size(), image.frames());
    use(view<std::remove_const_t<Pixel>>{memory.get(), image.size(), 0, {image.frames()}});
  }

  template <class Pixel, class Read>
  void read_densely(const view<const Pixel>& input, bool directly, const Read& read) {
    if (directly) return read(input.data());
    with_scratch_like(input, [&](view<Pixel> dense) {
      aperture::copy(where_, input, dense);
      read(dense.data());
    });
  }

  template <class Pixel, class Write>
  void write_densely(const view<Pixel>& output, const Write& write) {
    if (is_dense(output)) return write(output);
    with_scratch_like(output, [&](view<Pixel> dense) {
      write(dense);
      aperture::copy(where_, dense, output);
    });
  }

  Executor where_;
  fft_shape shape_;
  fft_backend<T, space> backend_;
  scratch_pool<space> scratch_;
};

}  // namespace aperture::detail
