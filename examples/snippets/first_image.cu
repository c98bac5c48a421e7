// The README's example: a simulated target, imaged on the GPU.
#include <aperture/io/npy.hpp>
#include <aperture/sar.cuh>

int main() {
  namespace ap = aperture;
  const ap::gpu gpu;  // or ap::cpu, with <aperture/sar.hpp>

  const auto pulses = ap::sar::make_pulses({.pulses = 512, .samples_per_pulse = 384});
  ap::device_image<ap::complex<float>> samples(gpu, {384, 512});
  ap::sar::simulate(gpu, pulses, std::vector<ap::sar::point_target>{{.position = {3, -4, 0}}}, samples);

  const auto grid = ap::sar::ground_plane({256, 256}, 0.1);
  auto former = ap::sar::make_image_former<float>(gpu, grid, {.pulses = 512, .samples_per_pulse = 384});
  former.add(ap::sar::pulse_block{samples.view(), pulses});  // as many blocks as it takes
  ap::host_image<ap::complex<float>> image(grid.size);
  former.finish(image);
  ap::io::write_npy("image.npy", image);
}
