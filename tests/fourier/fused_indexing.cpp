// As image/tile_indexing.cpp, for shifts and the frequency-domain filter.
#include "aperture/fourier/fftw.hpp"
#include "tests/fourier/placed.hpp"
#include "tests/fourier/shift_checks.hpp"
#include "tests/fourier/trials.hpp"
#include "tests/support/rehearsal.hpp"

namespace testing {

TEST_CASE("shifts stay within their memory") {
  check_shifts<ap::rgb16>(rehearsal<>{}, 150);
  check_shifts<ap::vec3, false>(rehearsal<ap::tune::shared_pixels, ap::tune::block<32, 3>>{}, 30);
}

TEST_CASE("the fused filter stays within its memory") {
  check_filters(fused_canvases, 1e-6, true,
                [](const auto&... arguments) { return filter_on<float>(rehearsal<>{}, arguments...); });
}

}  // namespace testing
