// Runs the tests that are written in Python.
#include "tests/support/testing.hpp"

namespace testing {
namespace {

void check_python(const std::string& module, const std::string& needs) {
  const auto build = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const outcome result = run_in(std::filesystem::path(APERTURE_SOURCE_DIR) / "tests/study",
                                "APERTURE_BUILD_DIR=" + shell_word(build) + " python3 -B -m unittest " + module);
  if (result.status == 127 || (result.status == 0 && result.says("skipped="))) return skip("there is no " + needs);
  CHECK_MESSAGE(result.status == 0, result.output);
}

TEST_CASE("the benchmarks' report") { check_python("test_report", "Python with matplotlib"); }

TEST_CASE("the study's variants use the memory that they claim, and its defaults do not spill") {
  check_python("test_machine_code", "machine code of the benchmarks, or no cuobjdump to read it");
}

}  // namespace
}  // namespace testing
