#include "examples/sar_image/flags.hpp"

#include "examples/support/flags.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

using ap::detail::require;
using support::parse_numbers;

ap::vec3 parse_center(const std::string& text) {
  const auto metres = parse_numbers<double>(text, ",");
  require(metres && (metres->size() == 2 || metres->size() == 3), "--center: '", text,
          "' is not X,Y or X,Y,Z in metres");
  return {(*metres)[0], (*metres)[1], metres->size() == 3 ? (*metres)[2] : 0};
}

double parse_between(const char* flag, const std::string& text, double least, double most) {
  const auto number = parse_numbers<double>(text, "");
  require(number && (*number)[0] >= least && (*number)[0] <= most, flag, ": '", text, "' is not a number from ", least,
          " to ", most);
  return (*number)[0];
}

ap::sar::phase_sign parse_sign(const std::string& text) {
  require(text == "-1" || text == "+1" || text == "1", "--sign: '", text, "' is not -1 or +1");
  return text == "-1" ? ap::sar::phase_sign::negative : ap::sar::phase_sign::positive;
}

}  // namespace

ap::sar::compression_options flags::compression(ap::extent samples) const {
  ap::window taper;
  if (window == "hamming") taper.shape = ap::window_shape::hamming;
  if (window == "none") taper.shape = ap::window_shape::none;
  return {.pulses = samples.height,
          .samples_per_pulse = samples.width,
          .sign = sign,
          .range_window = taper,
          .pulse_window = taper,
          .upsample = upsample,
          .interpolation = interpolation == "cubic" ? ap::interpolation::cubic : ap::interpolation::linear};
}

std::optional<flags> parse_flags(int argc, char** argv) {
  flags found;
  CLI::App app("Forms a SAR image by backprojection. What the flags leave open follows from the data.", "sar_image");
  const auto add_text = [&](const char* name, const char* value, const char* help, const auto& take) {
    app.add_option_function<std::string>(name, take, help)->type_name(value);
  };
  using text = const std::string&;

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  app.add_option("INPUT", inputs,
                 "Gotcha .mat files, a folder of them, or a folder with samples.npy, positions.npy, frequencies.npy "
                 "and perhaps reference_ranges.npy. With none, a simulated scene")
      ->type_name("");
  app.add_option("-o,--output", outputs, "OUT.png for a picture in dB; OUT.npy for the complex image, with OUT.json")
      ->type_name("OUT")
      ->required()
      ->allow_extra_args(false);
  add_text("--size", "NXxNY", "Columns and rows", [&](text value) { found.size = support::parse_size(value); });
  add_text("--spacing", "METRES", "From one pixel to the next",
           [&](text value) { found.spacing = parse_between("--spacing", value, 1e-9, 1e6); });
  add_text("--center", "X,Y[,Z]", "The middle pixel, in metres",
           [&](text value) { found.center = parse_center(value); });
  add_text("--heights", "H.npy", "NY x NX heights in metres, added to Z", [&](text value) { found.heights = value; });
  support::add_choice(app, "--window", found.window, "In range and across the pulses", {"taylor", "hamming", "none"});
  add_text("--upsample", "N=4", "Range bins for each sample",
           [&](text value) { found.upsample = parse_between("--upsample", value, 1, 1024); });
  support::add_choice(app, "--interpolation", found.interpolation, "Between range bins", {"cubic", "linear"});
  support::add_choice(app, "--precision", found.precision, "Of the sums and the output", {"float", "double"});
  add_text("--sign", "-1|+1", "Of the data's phase; -1 by default",
           [&](text value) { found.sign = parse_sign(value); });
  support::add_device_flag(app, found.device);

  if (!support::parse(app, argc, argv)) return std::nullopt;
  found.inputs.assign(inputs.begin(), inputs.end());
  found.outputs.assign(outputs.begin(), outputs.end());
  return found;
}

}  // namespace sar_image
