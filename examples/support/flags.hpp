// What the programs' command lines have in common, on CLI11.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "aperture/core/error.hpp"

namespace support {

/// A flag that takes one of some words, in any case. `value` holds the default.
inline void add_choice(CLI::App& app, const char* name, std::string& value, const char* help,
                       const std::vector<std::string>& choices) {
  app.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case))->capture_default_str();
}

inline void add_device_flag(CLI::App& app, std::string& device) {
  add_choice(app, "--device", device, "Where to work", {"auto", "cpu", "gpu"});
}

/// Returns false if all that was asked for was the help, which it has shown. Throws for a mistake.
inline bool parse(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& mistake) {
    throw aperture::argument_error(std::string(mistake.what()) + " (--help lists the flags)");
  }
  return true;
}

}  // namespace support
