// The flags that describe a microscope.
#pragma once

#include "examples/optics/instruments.hpp"
#include "examples/support/flags.hpp"

namespace instruments {

class microscope_flags {
 public:
  /// The flags write to this object, which must stay where it is.
  explicit microscope_flags(CLI::App& app) {
    support::add_choice(app, "--preset", preset_, "The model: by its optics, or the classic filter",
                        {"physical", "classic"});
    support::add_choice(app, "--mode", mode_, "The kind of contrast", modes_);
    add(app, "--phase-shift", "DEG", shift_degrees_, "The plate's phase shift");

    physical_ = app.add_option_group("Physical model");
    add(*physical_, "--pixel-size", "UM", optics_.pixel_size, "At the specimen");
    add(*physical_, "--wavelength", "UM", optics_.wavelength, "In vacuum");
    add(*physical_, "--na", "NA", optics_.numerical_aperture, "The objective's numerical aperture");
    support::add_choice(*physical_, "--illumination", light_, "A condenser's ring, or one plane wave",
                        {"ring", "axial"});
    physical_->add_option("--plate", plate_, "Its radii over the pupil's [0.45,0.6; axial 0,0.04]")
        ->type_name("INNER,OUTER");
    add(*physical_, "--transmission", "T", optics_.plate.transmission, "The plate's transmission of amplitude");
    add(*physical_, "--softness", "S", optics_.plate.softness, "The width of the plate's edges over its own");
    physical_->add_option("--ring", ring_, "The light's radii [the middle half of the plate]")
        ->type_name("INNER,OUTER");
    add(*physical_, "--ring-circles", "N", optics_.ring.circles, "The circles of plane waves in the ring");
    add(*physical_, "--ring-angles", "N", optics_.ring.angles, "The plane waves on each circle");
    add(*physical_, "--defocus", "UM", optics_.defocus, "How far beyond the specimen the focus is");
    add(*physical_, "--refractive-index", "N", optics_.refractive_index, "Of the medium, for --defocus");
    physical_->add_option("--shear", optics_.interference.shear, "For dic [wavelength / (4 NA)]")->type_name("UM");
    add(*physical_, "--shear-angle", "DEG", shear_degrees_, "For dic, from the right toward down");
    add(*physical_, "--bias", "DEG", bias_degrees_, "For dic");
  }

  /// `is_measured` means that the optics should have been given, and that a default is worth a warning.
  [[nodiscard]] microscope_setup setup(bool is_measured) const {
    const auto mode = static_cast<ap::optics::contrast>(std::ranges::find(modes_, mode_) - modes_.begin());
    if (preset_ == "classic") {
      for (const CLI::Option* flag : physical_->get_options()) {
        support::require(flag->count() == 0, flag->get_name(), " is for the physical model, not for --preset classic");
      }
      return ap::optics::classic_options{.mode = mode, .phase_shift = shift_degrees_ * degree};
    }
    for (const char* name : {"--pixel-size", "--wavelength", "--na"}) {
      const CLI::Option* flag = physical_->get_option(name);
      if (is_measured && flag->count() == 0)
        support::warn(std::string(name) + " is not given, and is taken as " + flag->get_default_str());
    }
    ap::optics::microscope_options options = optics_;
    options.mode = mode;
    options.light = light_ == "ring" ? ap::optics::illumination::ring : ap::optics::illumination::axial;
    options.plate.radii = parse_radii("--plate", plate_);
    options.plate.phase_shift = shift_degrees_ * degree;
    options.ring.radii = parse_radii("--ring", ring_);
    options.interference.angle = shear_degrees_ * degree;
    options.interference.bias = bias_degrees_ * degree;
    return options;
  }

 private:
  static constexpr double degree = std::numbers::pi / 180;

  template <class Number>
  static void add(CLI::App& app, const char* name, const char* unit, Number& value, const char* help) {
    app.add_option(name, value, help)->type_name(unit)->capture_default_str();
  }

  static std::optional<ap::optics::annulus> parse_radii(const char* flag, const std::optional<std::string>& text) {
    if (!text) return std::nullopt;
    const auto radii = support::parse_numbers<double>(*text, ",");
    support::require(radii && radii->size() == 2, flag, ": '", *text, "' is not INNER,OUTER, such as 0.45,0.6");
    return ap::optics::annulus{(*radii)[0], (*radii)[1]};
  }

  std::vector<std::string> modes_{"dark", "bright", "darkfield", "dic", "brightfield"};  // as in `contrast`
  CLI::App* physical_ = nullptr;
  ap::optics::microscope_options optics_{.pixel_size = 0.25, .wavelength = 0.55, .numerical_aperture = 0.4};
  std::string preset_ = "physical";
  std::string mode_ = "dark";
  std::string light_ = "ring";
  std::optional<std::string> plate_;
  std::optional<std::string> ring_;
  double shift_degrees_ = 90;
  double shear_degrees_ = 45;
  double bias_degrees_ = 90;
};

}  // namespace instruments
