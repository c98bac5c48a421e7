// Fourier transforms on the CPU, through FFTW 3. Link `aperture::fftw`. FFTW is under the GPL; a program that
// transforms only on the GPU needs neither this header nor that library.
#pragma once

#include "aperture/fourier/detail/fft/cpu.hpp"
#include "aperture/fourier/fft.hpp"

namespace aperture::detail {

/// FFTW transforms single lines, and the executor's threads share them out: first the rows, and then the columns.
template <real T>
class fft_backend<T, host_memory> {
  using complex_lines = fftw_lines<complex<T>, complex<T>>;

 public:
  fft_backend(const cpu& where, const fft_shape& shape) : where_(where), shape_(shape) {
    if (shape.is_real) {
      from_real_ = {shape.size.width, fft_direction::forward};
      to_real_ = {shape.size.width, fft_direction::inverse};
    }
    for (const fft_direction direction : {fft_direction::forward, fft_direction::inverse}) {
      if (!shape.is_real) rows_[slot_of(direction)] = {shape.size.width, direction};
      if (shape.columns) columns_[slot_of(direction)] = {shape.size.height, direction};
    }
  }

  void transform(const complex<T>* input, complex<T>* output, fft_direction direction, T scale) const {
    rows_[slot_of(direction)].transform_rows(where_, input, output, row_count(), scale);
    transform_columns(output, direction);
  }
  void from_real(const T* input, complex<T>* output) const {
    from_real_.transform_rows(where_, input, output, row_count(), 1);
    transform_columns(output, fft_direction::forward);
  }
  void to_real(complex<T>* input, T* output) const {
    transform_columns(input, fft_direction::inverse);
    to_real_.transform_rows(where_, input, output, row_count(), 1);
  }

  [[nodiscard]] index_t bytes() const { return 0; }

 private:
  static int slot_of(fft_direction direction) { return direction == fft_direction::forward ? 0 : 1; }
  [[nodiscard]] index_t row_count() const { return shape_.size.height * shape_.frames; }

  void transform_columns(complex<T>* values, fft_direction direction) const {
    if (!shape_.columns) return;
    columns_[slot_of(direction)].transform_columns(where_, {values, shape_.spectrum_size(), 0, {shape_.frames}});
  }

  cpu where_;
  fft_shape shape_;
  complex_lines rows_[2];
  complex_lines columns_[2];
  fftw_lines<T, complex<T>> from_real_;
  fftw_lines<complex<T>, T> to_real_;
};

}  // namespace aperture::detail
