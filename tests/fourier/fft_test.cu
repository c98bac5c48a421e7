#include "aperture/fourier.cuh"
#include "tests/fourier/fft_checks.hpp"
#include "tests/support/stream.cuh"

TEST_CASE_TEMPLATE("row_fft is the discrete Fourier transform [gpu]", T, float, double) {
  if (testing::gpu_or_skip()) testing::check_row_fft<T>(testing::own_stream());
}
