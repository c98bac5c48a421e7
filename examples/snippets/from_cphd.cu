// The manual's example of a CPHD file: 1024 x 1024 pixels of half a metre, around the origin of its image area.
#include <aperture/io/cphd.hpp>
#include <aperture/io/npy.hpp>
#include <aperture/sar.cuh>

int main() {
  namespace ap = aperture;
  const ap::io::cphd_file file("collect.cphd");
  const ap::io::image_area& area = file.area();
  const ap::sar::plane grid{{1024, 1024}, area.position({-256, -256, 0}), area.x_axis * 0.5, area.y_axis * 0.5};

  const ap::io::cphd_channel& channel = file.channel();
  auto former = ap::sar::make_image_former<float>(
      ap::gpu{}, grid,
      {.pulses = channel.vectors, .samples_per_pulse = channel.samples, .sign = file.description().sign});
  ap::host_image<ap::complex<float>> block({channel.samples, 100});
  for (ap::index_t first = 0; first < channel.vectors; first += block.height())
    former.add(file.read(ap::cpu{}, first, block.view().rows(0, std::min(block.height(), channel.vectors - first))));

  ap::host_image<ap::complex<float>> image(grid.size);
  former.finish(image);
  ap::io::write_npy("image.npy", image);
}
