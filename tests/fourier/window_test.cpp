#include "aperture/fourier/window.hpp"

#include "tests/support/testing.hpp"

TEST_CASE("windows have SciPy's weights") {
  const auto check = [](const ap::window& kind, ap::index_t count, const std::vector<double>& first_half) {
    const ap::window_weights weight(kind, count);
    for (ap::index_t i = 0; const double want : first_half) {
      CHECK(std::abs(weight(i) - want) < 1e-11);
      CHECK(std::abs(weight(count - ++i) - want) < 1e-11);
    }
  };
  check({}, 7, {0.218847508495, 0.529426072649, 0.858561397732, 1});
  check({}, 6, {0.236459180815, 0.620007196071, 0.949392176436});
  check({.nbar = 6, .sidelobe_db = -50}, 5, {0.139264290609, 0.648413778779, 1});
  check({ap::window_shape::hamming}, 6, {0.08, 0.397852182588, 0.912147817412});
  check({ap::window_shape::hamming}, 1, {1});
  check({ap::window_shape::none}, 4, {1, 1});
  testing::check_throws("sidelobe_db is 35", [] { ap::window_weights({.sidelobe_db = 35}, 8); });
}
