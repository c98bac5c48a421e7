// What every test may need: skipping, the GPU, the data, scratch folders and other programs.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "aperture/core/error.hpp"

namespace ap = aperture;

namespace testing {

/// Counts the running test as skipped. The test must then return.
void skip(const std::string& reason);

/// With no GPU it skips the running test, or fails it under APERTURE_REQUIRE_GPU=1.
bool gpu_or_skip();

/// A path in the folder of test data. Without it the running test is skipped.
std::optional<std::filesystem::path> data_or_skip(const std::string& relative);

/// Checks that `work` throws an `Error` whose message holds `words`.
template <class Error = ap::argument_error>
void check_throws(std::string_view words, const std::function<void()>& work) {
  std::string said = "(no exception)";
  try {
    work();
  } catch (const Error& failure) {
    said = failure.what();
  }
  CHECK_MESSAGE(said.find(words) != std::string::npos, "expected '", words, "' in: ", said);
}

/// A new, empty folder, removed with all that it holds.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] long entries() const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

struct outcome {
  int status;
  std::string output;  // standard output and error together

  [[nodiscard]] bool says(std::string_view words) const { return output.find(words) != std::string::npos; }
};

/// Runs a shell command in a folder.
outcome run_in(const std::filesystem::path& folder, const std::string& command);

/// A path as one word of a shell command.
std::string shell_word(const std::filesystem::path& path);

/// One of the programs in examples/, as a word of a shell command.
std::string program(const std::string& name);

/// Runs a unittest module or class in a folder of tests/, and returns what it printed. If any of it is skipped, so is
/// the running test, for want of `needs`.
std::string check_python(const std::string& folder, const std::string& tests, const std::string& needs,
                         const std::string& device = "cpu");

}  // namespace testing
