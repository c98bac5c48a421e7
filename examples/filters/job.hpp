// What the filtering programs add to an `image_job`: --border, and a processor.
#pragma once

#include <functional>
#include <string>

#include "examples/filters/processor.hpp"
#include "examples/support/flags.hpp"

namespace filters {

class job {
 public:
  /// Adds the shared flags, which are then parsed into this object.
  explicit job(CLI::App& app) {
    support::add_job_flags(app, files_);
    support::add_choice(app, "--border", border_, "What lies beyond the edge; for most filters, mirror by default",
                        border_names());
    app.add_option("--border-value", border_value_, "For --border constant; 0 by default")->type_name("V");
  }

  [[nodiscard]] bool names_border() const { return !border_.empty(); }

  /// Reads, filters and writes, as `image_job::run` does.
  void run(const std::function<support::job_plan(const raster&)>& plan,
           const std::function<raster(const processor&, const raster&, const ap::stencil_options&)>& filter,
           const std::string& also_read = {}) const {
    support::require(!border_value_ || border_ == "constant", "--border-value needs --border constant");
    const std::vector<std::string> names = border_names();
    ap::stencil_options options{.border_value = border_value_.value_or(0)};
    if (names_border())
      options.border = static_cast<ap::border_mode>(std::ranges::find(names, border_) - names.begin());
    const auto work = [&](const support::device& device, const raster& image) {
      return filter(*make_processor(device), image, options);
    };
    files_.run(plan, work, also_read);
  }

 private:
  static std::unique_ptr<processor> make_processor([[maybe_unused]] const support::device& device) {
#if APERTURE_HAS_CUDA
    if (device.is_gpu) return make_gpu_processor();
#endif
    return make_cpu_processor();
  }

  /// In the order of `border_mode`.
  static std::vector<std::string> border_names() { return {"constant", "replicate", "reflect", "mirror", "wrap"}; }

  support::image_job files_;
  std::string border_;
  std::optional<double> border_value_;
};

/// Throws for an image of many bands that has no colours.
inline support::raster_shape in_grey(const raster& image) {
  support::raster_shape shape = image.shape();
  support::require(shape.channels <= 4 || image.bands().colours == 3, "the image has ", shape.channels,
                   " bands of data, and no colours to make grey of");
  shape.channels = 1;
  return shape;
}

/// Far more than any use, and few enough to be made at once.
inline constexpr int most_taps = 1000001;

/// Throws, naming the flag, unless `taps` is odd and in range.
inline void require_tap_count(const char* flag, int taps) {
  support::require(taps > 0 && taps % 2 == 1 && taps <= most_taps, flag, " is ", taps,
                   ", but must be an odd number from 1 to ", most_taps);
}

}  // namespace filters
