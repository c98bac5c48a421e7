// What the filtering programs share: IN, -o, --border and --device, and the way from one file to the other.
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
    app.add_option("IN", input_, "A PNG, JPEG, TIFF or .npy image")->required()->type_name("");
    app.add_option("-o,--output", output_, "A .png, .jpg, .tif or .npy file")->required()->type_name("OUT");
    support::add_choice(app, "--border", border_, "What lies beyond the edge", border_names());
    app.add_option("--border-value", border_value_, "For --border constant; 0 by default")->type_name("V");
    support::add_device_flag(app, device_);
  }

  /// Reads, filters and writes. `to_gray` says that the result has one channel, so that an output that cannot hold
  /// it is refused before the work.
  void run(bool to_gray,
           const std::function<raster(const processor&, const raster&, const ap::stencil_options&)>& filter,
           const std::string& also_read = {}) const;

 private:
  /// In the order of `border_mode`.
  static std::vector<std::string> border_names() { return {"constant", "replicate", "reflect", "mirror", "wrap"}; }

  std::string input_;
  std::string output_;
  std::string border_ = "mirror";
  std::optional<double> border_value_;
  std::string device_ = "auto";
};

/// Far more than any use, and few enough to be made at once.
inline constexpr int most_taps = 1000001;

/// Throws, naming the flag, unless `taps` is odd and in range.
void require_tap_count(const char* flag, int taps);

}  // namespace filters
