// Runs the study's tests that are written in Python.
#include "tests/support/testing.hpp"

namespace testing {
namespace {

TEST_CASE("the benchmarks' report") { check_python("study", "test_report", "Python with matplotlib"); }

TEST_CASE("the study's variants use the memory that they claim, and its defaults do not spill") {
  check_python("study", "test_machine_code", "machine code of the benchmarks, or no cuobjdump to read it");
}

}  // namespace
}  // namespace testing
