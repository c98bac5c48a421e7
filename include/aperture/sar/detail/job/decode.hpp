// From a collection's stored bytes to complex numbers.
#pragma once

#include <bit>

#include "aperture/sar/collection.hpp"

namespace aperture::sar::detail {

/// Swaps, converts and scales one stored sample. Those beyond the stored ones are zero.
template <real T, class Space>
struct decode_sample {
  image_view<const std::byte, Space> stored;
  sample_format format;
  bool swapped;
  index_t stored_samples;
  const double* scales;  // or null
  image_view<complex<T>, Space> samples;

  APERTURE_INLINE void operator()(index_t sample, index_t pulse) const {
    const complex<T> value = sample >= stored_samples           ? complex<T>{}
                             : format == sample_format::float32 ? pair<float, std::uint32_t>(sample, pulse)
                             : format == sample_format::int16   ? pair<std::int16_t, std::uint16_t>(sample, pulse)
                             : format == sample_format::int8    ? pair<std::int8_t, std::uint8_t>(sample, pulse)
                                                                : pair<double, std::uint64_t>(sample, pulse);
    samples(sample, pulse) = scales == nullptr ? value : value * static_cast<T>(scales[pulse]);
  }

 private:
  template <class Stored, class Word>
  [[nodiscard]] APERTURE_INLINE complex<T> pair(index_t sample, index_t pulse) const {
    using any_word APERTURE_MAY_ALIAS = Word;
    const any_word* words = reinterpret_cast<const any_word*>(stored.row(pulse)) + 2 * sample;
    return {static_cast<T>(bits_as<Stored>(in_order<Word>(words[0]))),
            static_cast<T>(bits_as<Stored>(in_order<Word>(words[1])))};
  }

  template <class Word>
  [[nodiscard]] APERTURE_INLINE Word in_order(Word word) const {
    if (!swapped) return word;
    std::uint64_t reversed = 0;
    APERTURE_UNROLL
    for (unsigned byte = 0; byte < sizeof(Word); ++byte)
      reversed = reversed << 8U | (std::uint64_t{word} >> 8 * byte & 255U);
    return static_cast<Word>(reversed);
  }
};

template <real T, class Space>
decode_sample<T, Space> decoder_of(const collection& data, image_view<const std::byte, Space> stored,
                                   const double* scales, image_view<complex<T>, Space> samples) {
  return {stored,
          data.format,
          data.big_endian != (std::endian::native == std::endian::big),
          stored.width() / bytes_of(data.format),
          scales,
          samples};
}

}  // namespace aperture::sar::detail
