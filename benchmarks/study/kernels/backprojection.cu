// Backprojection as it is defined: a thread for each pixel, and every range in `double`.
#include "benchmarks/study/plain_kernel.hpp"

namespace {

using namespace benchmarks::study;

__global__ void backproject(sar_problem in, float2* image) {
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (column >= in.side || row >= in.side) return;
  const double x = in.first_pixel + column * in.pixel_spacing;
  const double y = in.first_pixel + row * in.pixel_spacing;
  float2 sum{0, 0};
  for (int pulse = 0; pulse < in.pulses; ++pulse) {
    const double3 at = in.antennas[pulse];
    const double range = sqrt((at.x - x) * (at.x - x) + (at.y - y) * (at.y - y) + at.z * at.z);
    const double bin = (range - in.first_bin) / in.bin_spacing;
    if (bin < 0 || bin >= in.bins - 1) continue;
    const float2* near = in.profiles + (pulse * in.bins + static_cast<int>(bin));
    const auto share = static_cast<float>(bin - floor(bin));
    const float2 echo{near[0].x + share * (near[1].x - near[0].x), near[0].y + share * (near[1].y - near[0].y)};
    const double cycles = (range - in.reference_range) * in.cycles_per_metre;
    float2 turn;
    sincospif(static_cast<float>(2 * (cycles - floor(cycles))), &turn.y, &turn.x);
    sum.x += echo.x * turn.x - echo.y * turn.y;
    sum.y += echo.x * turn.y + echo.y * turn.x;
  }
  image[row * in.side + column] = sum;
}

void launch(const sar_problem& in, float2* image) {
  backproject<<<dim3((in.side + 31) / 32, (in.side + 7) / 8), dim3(32, 8)>>>(in, image);
}

const bool entered = enter("backproject/f32", launch);

}  // namespace
