// The description of an image: an .npy's .json, which a GeoTIFF carries too.
#pragma once

#include <nlohmann/json.hpp>

#include "aperture/sar/autofocus_options.hpp"
#include "examples/sar_image/footprint.hpp"
#include "examples/sar_image/grid.hpp"

namespace sar_image {

using json = nlohmann::ordered_json;

inline constexpr const char* grid_format = "aperture-grid";

/// What is known once the image has been formed.
struct findings {
  const flags& given;
  const recording& input;
  const grid& pixels;
  const viewpoint& view;
  ap::extent looks;
  const ap::sar::job_report& report;
  const std::optional<ap::sar::autofocus_result>& focus;

  /// For a file at `output`.
  [[nodiscard]] std::string description(const std::filesystem::path& output) const;
  /// The collection's own facts, for a GIS to show.
  [[nodiscard]] named_texts metadata() const;
};

/// Null unless `text` is such a description.
json parse_description(const std::string& text);

}  // namespace sar_image
