// Another project's program: it prints the strength of a target's echo, found through the installed package.
#include <aperture/sar.hpp>
#include <iostream>

int main() {
  namespace ap = aperture;
  const ap::cpu cpu;
  const auto pulses = ap::sar::make_pulses({.pulses = 1, .samples_per_pulse = 32});
  ap::host_image<ap::complex<double>> samples({32, 1});
  ap::sar::simulate(cpu, pulses, std::vector<ap::sar::point_target>{{.position = {}, .amplitude = {3, 0}}}, samples);
  auto compressor =
      ap::sar::make_range_compressor<double>(cpu, {.pulses = 1, .samples_per_pulse = 32, .compensate = false});
  std::cout << "echo " << compressor.compress({samples.view(), pulses}).bins(64, 0).re << '\n';
}
