// A Gaussian of sigma 5 for bytes, as OpenCV and the library round it. The taps sum to 256.
#pragma once

namespace benchmarks::study {

inline constexpr int reach = 15;
static __constant__ int taps[2 * reach + 1] = {0,  1,  0,  1,  2,  3,  4, 6, 7, 10, 13, 15, 17, 19, 20, 20,
                                               20, 19, 17, 15, 13, 10, 7, 6, 4, 3,  2,  1,  0,  1,  0};

}  // namespace benchmarks::study
