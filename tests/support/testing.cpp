#include "tests/support/testing.hpp"

#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "examples/support/device.hpp"

namespace testing {

namespace fs = std::filesystem;

bool gpu_or_skip() {
  static const std::optional<std::string> obstacle = support::why_no_gpu();
  if (!obstacle) return true;
  const char* required = std::getenv("APERTURE_REQUIRE_GPU");
  if (required != nullptr && std::string_view(required) == "1") FAIL_CHECK("a GPU is required, but ", *obstacle);
  skip(*obstacle);
  return false;
}

std::optional<fs::path> data_or_skip(const std::string& relative) {
  const char* chosen = std::getenv("APERTURE_TEST_DATA");
  const fs::path folder = chosen != nullptr ? chosen : APERTURE_TEST_DATA;
  if (!folder.empty() && fs::exists(folder / relative)) return fs::absolute(folder / relative);
  skip("APERTURE_TEST_DATA has no " + relative);
  return std::nullopt;
}

scratch_folder::scratch_folder() {
  std::string name = fs::temp_directory_path() / "aperture test XXXXXX";
  REQUIRE(::mkdtemp(name.data()) != nullptr);
  path_ = name;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

long scratch_folder::entries() const { return std::distance(fs::directory_iterator(path_), {}); }

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_file(const fs::path& path, std::string_view bytes) { std::ofstream(path, std::ios::binary) << bytes; }

outcome run_in(const fs::path& folder, const std::string& command) {
  const std::string line = "cd " + shell_word(folder) + " && { " + command + "; } 2>&1";
  std::FILE* pipe = ::popen(line.c_str(), "r");  // NOLINT(bugprone-command-processor): users run programs from a shell
  REQUIRE(pipe != nullptr);
  std::string output;
  for (int letter = std::fgetc(pipe); letter != EOF; letter = std::fgetc(pipe)) output += static_cast<char>(letter);
  const int status = ::pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

std::string shell_word(const fs::path& path) {
  std::string word = "'";
  for (const char letter : path.string()) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

std::string program(const std::string& name) {
  return shell_word(fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "examples" / name);
}

std::string check_python(const std::string& folder, const std::string& tests, const std::string& needs,
                         const std::string& device) {
  const auto build = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const char* data = std::getenv("APERTURE_TEST_DATA");
  const outcome result = run_in(std::filesystem::path(APERTURE_SOURCE_DIR) / "tests" / folder,
                                "APERTURE_BUILD_DIR=" + shell_word(build) +
                                    " APERTURE_TEST_DATA=" + shell_word(data == nullptr ? APERTURE_TEST_DATA : data) +
                                    " APERTURE_HAS_CUDA=" + std::to_string(APERTURE_HAS_CUDA) +
                                    " PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=" + shell_word(build / "pycache") +
                                    " APERTURE_DEVICE=" + device + " python3 -m unittest " + tests);
  // unittest fails, and does not skip, where a module that is named raises SkipTest as it is imported.
  const bool cannot_start = result.status == 127 || result.says("unittest.case.SkipTest");
  if (cannot_start || (result.status == 0 && result.says("skipped="))) skip("there is no " + needs);
  if (!cannot_start) CHECK_MESSAGE(result.status == 0, result.output);
  return result.output;
}

}  // namespace testing
