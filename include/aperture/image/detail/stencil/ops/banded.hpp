// A separable filter of bytes as two banded (Toeplitz) matrices, for the tensor cores. This is the host's side: each
// band is one short table, from which a lane picks its fragment. ../banded.hpp multiplies by them.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>

#include "aperture/image/detail/stencil/ops/op.hpp"

namespace aperture::detail {

struct band_tables {
  static constexpr int strip_bytes = 32;  // that a warp computes side by side
  static constexpr int group_rows = 16;   // that it computes at a time
  static constexpr int least_steps = 2;
  static constexpr int least_groups = 2;
  static constexpr int most_groups = 9;  // whose row sums fit in its registers
  static constexpr int most_taps = (most_groups - 1) * group_rows + 1;
  static constexpr int most_steps = 1 + (most_taps - 1) * 4 / strip_bytes;
  static constexpr int most_words = group_rows * most_groups + 8 + (most_steps + 1) * strip_bytes / 4;

  int lead;    // how far before a strip its loads start, in bytes
  int steps;   // the loads of 32 bytes that cover the strip and its halo
  int groups;  // of the input's rows, on which a group of the output depends
  /// A tap of 256 does not fit a byte. It is 1 instead, and these move the sum up by a byte.
  std::uint32_t row_selector;  // for `permute_bytes`: the low bytes of two row sums, and then their high bytes
  std::uint32_t result_byte;   // of a Gaussian's sum
  /// First the column's band. Word 15 + d holds taps d, d + 1, d + 8 and d + 9, which is one register of a fragment.
  /// Then the row's band. Byte 32 + d is the weight of the byte that lies d - `lead` after the output's.
  std::uint32_t words[most_words];

  [[nodiscard]] APERTURE_INLINE int row_band() const { return group_rows * groups + 8; }
  [[nodiscard]] APERTURE_INLINE int word_count() const { return row_band() + (steps + 1) * strip_bytes / 4; }

  /// The taps are whole numbers up to 256.
  APERTURE_OUT_OF_LINE static band_tables of(std::span<const double> row, std::span<const double> column,
                                             int channels) {
    const auto byte = [](double tap) { return static_cast<std::uint32_t>(tap == 256 ? 1 : tap); };
    const auto width = static_cast<int>(row.size());
    const auto height = static_cast<int>(column.size());
    band_tables bands{.lead = round_up(width / 2 * channels, 8),
                      .steps = 0,
                      .groups = 0,
                      .row_selector = row[row.size() / 2] == 256 ? 0x4051U : 0x5140U,
                      .result_byte = column[column.size() / 2] == 256 ? 1U : 2U,
                      .words = {}};
    bands.steps = std::max(1 + divide_up(bands.lead + (width - 1) / 2 * channels, strip_bytes), least_steps);
    bands.groups = std::max(1 + divide_up(height - 1, group_rows), least_groups);
    for (int k = 0; const double tap : column) {
      for (int place = 0; const int before : {0, 1, 8, 9}) bands.words[15 + k - before] |= byte(tap) << 8 * place++;
      ++k;
    }
    for (int at = strip_bytes + bands.lead - width / 2 * channels; const double tap : row) {
      bands.words[bands.row_band() + at / 4] |= byte(tap) << 8 * (at % 4);
      at += channels;
    }
    return bands;
  }
};

/// A Gaussian's sum, over 65536 and rounded. It starts from `half`, and the result is then byte `place` of the word.
struct fixed_point_byte {
  APERTURE_INLINE static std::uint32_t place(const band_tables& bands) { return bands.result_byte; }
  APERTURE_INLINE static std::uint32_t half(const band_tables& bands) { return 1U << (8 * bands.result_byte - 1); }
  APERTURE_INLINE std::uint32_t operator()(std::uint32_t total) const { return total; }
};

/// A box's mean, as `real_arithmetic` rounds it.
struct mean_byte {
  float scale;

  APERTURE_INLINE static std::uint32_t place(const band_tables& /*bands*/) { return 0; }
  APERTURE_INLINE static std::uint32_t half(const band_tables& /*bands*/) { return 0; }
  APERTURE_INLINE std::uint32_t operator()(std::uint32_t total) const {
    return bits_as<std::uint32_t>(rounded_product(static_cast<float>(static_cast<int>(total)), scale) + 0x1.8p23F);
  }
};

template <class Pixel, class Finish>
struct banded_op : op_traits<op_kind::banded, Pixel, Pixel, true> {
  cell size;
  Finish finish;
  band_tables bands;

  [[nodiscard]] APERTURE_INLINE halo reach() const { return {size.column / 2, size.row / 2}; }
};

template <class Binder, class In, class Out>
inline constexpr bool binds_banded =
    Binder::has_tensor_cores && std::same_as<In, Out> && std::same_as<channel_of<In>, std::uint8_t>;

/// The taps are centred, and each axis sums to at most 256.
template <class Pixel, class Binder, class Finish>
auto bind_banded(Binder& context, std::span<const double> row, std::span<const double> column, const Finish& finish) {
  banded_op<Pixel, Finish> op{{}, {static_cast<int>(row.size()), static_cast<int>(column.size())}, finish, {}};
  if (context.fits(std::max(op.size.column, op.size.row) <= band_tables::most_taps))
    op.bands = band_tables::of(row, column, channel_count<Pixel>);
  return std::tuple{context.linked(op)};
}

}  // namespace aperture::detail
