#include "examples/sar_image/grid.hpp"

#include "aperture/io/npy.hpp"
#include "aperture/sar/coverage.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

using ap::detail::message;

/// A full circle resolves millimetres, and all its ground would take hours.
constexpr double longest_default_side = 4096;

ap::host_image<double> read_heights(const std::filesystem::path& path, const std::optional<ap::extent>& size) {
  ap::io::npy_file file(path);
  const std::vector<ap::index_t>& shape = file.shape();
  const bool fits =
      size ? shape == std::vector{size->height, size->width} : shape.size() == 2 && shape[0] > 0 && shape[1] > 0;
  ap::io::detail::require_of(path, fits, "has the shape ", ap::io::detail::shape_text(shape), ", but --heights needs ",
                             size ? message("(", size->height, ", ", size->width, ") for this --size") : "(NY, NX)");
  return file.read_image<double>();
}

void warn_of_dark_pixels(const grid& pixels, std::span<const ap::sar::pulse> pulses) {
  const double share =
      pixels.visit([&](const auto& chosen) { return ap::sar::share_outside_profiles(pulses, chosen); });
  if (share == 0) return;
  const bool unreferenced = std::ranges::all_of(pulses, [](const auto& one) { return one.reference_range == 0; });
  support::warn(message("about ", std::ceil(100 * share), "% of the pixels are outside the range profiles of some ",
                        "pulses, which add nothing there; check --center, --size and --spacing",
                        unreferenced ? ", and whether the data needs a reference_ranges.npy" : ""));
}

}  // namespace

grid choose_grid(const flags& given, std::span<const ap::sar::pulse> pulses, ap::index_t samples_per_pulse) {
  const ap::sar::ground_coverage coverage = ap::sar::find_coverage(pulses, samples_per_pulse, given.center);
  const double spacing = given.spacing.value_or(coverage.spacing);
  const auto side = static_cast<ap::index_t>(std::clamp(coverage.side / spacing, 1., longest_default_side));
  grid pixels{given.size.value_or(ap::extent{side, side}), spacing, coverage.center, {}};
  if (given.heights) {
    pixels.heights = read_heights(*given.heights, given.size);
    pixels.size = pixels.heights.size();
  }

  // The sums, the finished image, and its levels and greys.
  const double pixel_bytes = (given.precision == "float" ? 16 : 32) + 6;
  support::require_host_memory(
      static_cast<double>(pixels.size.width) * static_cast<double>(pixels.size.height) * pixel_bytes,
      message("--size: a grid of ", pixels.size));
  warn_of_dark_pixels(pixels, pulses);
  return pixels;
}

}  // namespace sar_image
