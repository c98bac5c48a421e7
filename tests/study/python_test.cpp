// The study's tests, most of which are written in Python.
#include "tests/reference/picture.hpp"
#include "tests/support/testing.hpp"

namespace testing {
namespace {

TEST_CASE("the benchmarks' report") { check_python("study", "test_report", "Python with matplotlib"); }

TEST_CASE("the kernels that a student starts from") { check_python("study", "test_kernels", "nvcc or SciPy"); }

TEST_CASE("a wrong result of the study says where it first differs") {
  const reference::picture want{{3, 2}, 2};
  reference::picture got = want;
  got(1, 0, 0) = 0.25;
  got(2, 1, 1) = 7;
  CHECK_NOTHROW(reference::require_alike(got, want, 7));
  check_throws("at x = 1, y = 0, channel 0: it is 0.25, but should be 0",
               [&] { reference::require_alike(got, want, 0); });
  check_throws("at x = 2, y = 41, channel 1: it is 7,", [&] { reference::require_alike(got, want, 0.5, 40); });
  got(0, 1, 0) = NAN;
  check_throws("at x = 0, y = 1", [&] { reference::require_alike(got, want, 7); });
}

TEST_CASE("the study's variants use the memory that they claim, and its defaults do not spill") {
  check_python("study", "test_machine_code", "machine code of the benchmarks, or no cuobjdump to read it");
}

}  // namespace
}  // namespace testing
