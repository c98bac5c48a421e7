// What a file says of its image besides the pixels.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace support {

/// In the order of TIFF's ExtraSamples.
enum class band_role : std::uint8_t { data, premultiplied_alpha, alpha };

/// What the channels are: grey or RGB, and then any others.
struct band_layout {
  int colours = 1;
  std::vector<band_role> extras{};

  /// Grey, grey and alpha, RGB, or RGB and alpha. More channels than that are data.
  static band_layout usual(int channels);
  [[nodiscard]] std::optional<int> channel_of(band_role role) const;
};

/// Where a result lies on its input, along one axis. Both count pixels from the image's corner.
struct axis_mapping {
  double start = 0;
  double step = 1;
};

/// A GeoTIFF's tags. It has a scale and a tie point, a matrix, or only tie points.
struct georeference {
  std::vector<double> pixel_scale;
  std::vector<double> tie_points;
  std::vector<double> matrix;
  std::vector<std::uint16_t> keys;
  std::vector<double> key_numbers;
  std::string key_text;

  [[nodiscard]] bool empty() const { return tie_points.empty() && matrix.empty(); }
  [[nodiscard]] georeference resampled(axis_mapping x, axis_mapping y) const;
};

struct png_chunk {
  std::string name;
  std::string bytes;
};

struct annotations {
  /// The integer type, such as "int32", that was widened to `float64`. Empty if there was none.
  std::string widened_from;
  /// A .npy had an axis of frames, though perhaps for only one.
  bool has_frame_axis = false;
  /// The usual ones, if not given.
  std::optional<band_layout> bands;
  std::string icc_profile;
  /// A PNG's other ways to name its colour space.
  std::vector<png_chunk> colour_chunks;
  std::optional<double> no_data;
  georeference place;
};

}  // namespace support
