// The manual's off-axis hologram. It reads holograms.npy, and writes phase.npy.
#include <aperture/fourier.hpp>
#include <aperture/image.hpp>
#include <aperture/io/npy.hpp>

namespace ap = aperture;

int main() {
  const ap::cpu cpu;
  const auto fringes = ap::io::npy_file("holograms.npy").read_image<float>();  // with the specimen, and without
  const ap::extent size = fringes.size();
  ap::host_image<ap::complex<float>> fields(size, 2);
  ap::host_image<float> power(size, 2);
  ap::make_fft_plan<float>(cpu, size, {.frames = 2}).forward(fringes, fields);
  ap::intensity(cpu, fields, power);
  const ap::rectangle half{0, 10, size.width, size.height / 2 - 10};  // one sideband, and not frequency 0
  const ap::pixel_place peak = ap::frame_statistics(cpu, power.crop(half))[1][0].maximum_at;
  const double x = ap::frequency_of(peak.x, size.width);
  const double y = ap::frequency_of(peak.y + half.y, size.height);
  auto sideband = ap::make_frequency_filter<float>(cpu, size);
  sideband.set_transfer([=](ap::frequency f) { return hypot(f.x - x, f.y - y) < hypot(x, y) / 3 ? 1. : 0.; });
  sideband.apply(fringes, fields);
  ap::host_image<float> phase(size);
  const auto delay = [](ap::complex<float> seen, ap::complex<float> empty) { return ap::arg(seen / empty); };
  ap::transform(cpu, fields.view().frame(0), fields.view().frame(1), phase, delay);
  ap::io::write_npy("phase.npy", phase);
}
