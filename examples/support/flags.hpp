// What the programs' command lines have in common, on CLI11.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "aperture/core/version.hpp"
#include "examples/support/image_job.hpp"
#include "examples/support/program.hpp"

namespace support {

/// A flag that takes one of some words, in any case. `value` holds the default.
inline void add_choice(CLI::App& app, const char* name, std::string& value, const char* help,
                       const std::vector<std::string>& choices) {
  app.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case))->capture_default_str();
}

inline void add_device_flag(CLI::App& app, std::string& device) {
  add_choice(app, "--device", device, "Where to work", {"auto", "cpu", "gpu"});
}

inline void add_job_flags(CLI::App& app, image_job& job) {
  app.add_option("IN", job.input, "A PNG, JPEG, TIFF or .npy image")->required()->type_name("");
  app.add_option("-o,--output", job.output, "A .png, .jpg, .tif or .npy file")->required()->type_name("OUT");
  add_device_flag(app, job.device_name);
}

/// The value of --size.
inline ap::extent parse_size(const std::string& text) {
  const auto sides = parse_numbers<ap::index_t>(text, "xX");
  require(sides && sides->size() == 2 && (*sides)[0] > 0 && (*sides)[1] > 0, "--size: '", text,
          "' is not two positive whole numbers, such as 1024x768");
  return {(*sides)[0], (*sides)[1]};
}

/// Returns false if all that was asked for was the help or the version, which it has shown. Throws for a mistake.
inline bool parse(CLI::App& app, int argc, char** argv) {
  app.set_version_flag("--version",
                       message(APERTURE_VERSION_MAJOR, ".", APERTURE_VERSION_MINOR, ".", APERTURE_VERSION_PATCH));
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& mistake) {
    throw aperture::argument_error(std::string(mistake.what()) + " (--help lists the flags)");
  }
  return true;
}

}  // namespace support
