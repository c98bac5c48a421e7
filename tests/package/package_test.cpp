// The tests of the package are in Python, beside this file.
#include "tests/support/testing.hpp"

namespace testing {

TEST_CASE("other projects can get the library in every way") { check_python("package", "test_consumers", "nvcc"); }

TEST_CASE("shared libraries keep their own kernels") { check_python("package", "test_libraries", "nvcc"); }

TEST_CASE("the headers, the public names and the manual's code") {
  check_python("package", "test_interface", "nvcc or clang 22");
}

}  // namespace testing
