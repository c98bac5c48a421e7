// What another project does with the library, on either processor: it forms a SAR image and filters a picture.
#pragma once

#include <iostream>

namespace ap = aperture;

/// Prints "target 3, edge 400".
template <class Executor>
void form_and_filter(const Executor& where) {
  const auto pulses = ap::sar::make_pulses({.pulses = 32, .samples_per_pulse = 32});
  auto samples = ap::make_image<ap::complex<float>>(where, {32, 32});
  ap::sar::simulate(where, pulses, std::vector<ap::sar::point_target>{{{0.5, 0, 0}, {3, 0}}}, samples);
  auto former = ap::sar::make_image_former<float>(where, ap::sar::ground_plane({9, 9}, 0.25),
                                                  {.pulses = 32, .samples_per_pulse = 32});
  former.add(ap::sar::pulse_block{samples.view(), pulses});
  ap::host_image<ap::complex<float>> image({9, 9});
  former.finish(image);

  auto picture = ap::make_image<float>(where, {8, 8});
  ap::fill(where, picture, 0);
  ap::fill(where, picture.crop({4, 0, 4, 8}), 100);
  ap::sobel_x(where, picture, picture);
  std::cout.precision(3);
  std::cout << "target " << image(6, 4).re << ", edge " << ap::copy_to_host(where, picture)(4, 4) << '\n';
}
