// Collections with more than 2^31 samples, for any executor. Each check needs about 36 GB.
#pragma once

#include <unistd.h>

#include "aperture/sar/detail/everything.hpp"
#include "tests/reference/sar.hpp"
#include "tests/support/testing.hpp"

namespace testing {

inline bool memory_or_skip(double free_bytes) {
  const double host = static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
  if (std::min(host, free_bytes) < 48e9) skip("this needs 48 GB of memory");
  return std::min(host, free_bytes) >= 48e9;
}

template <class Executor>
void check_many_samples(const Executor& where) {
  namespace sar = ap::sar;
  constexpr ap::extent size{32768, 68000};
  static_assert(size.area() > INT32_MAX);
  const auto pulses = sar::make_pulses({.pulses = size.height, .samples_per_pulse = size.width});
  const std::vector<sar::point_target> target{{{300, -200, 0}, {0, 2}}};
  const sar::plane grid = sar::ground_plane({8, 8}, 0.1, target[0].position);
  auto samples = ap::make_image<ap::complex<float>>(where, size);
  sar::simulate(where, pulses, target, samples);

  // With no window, the pulses beyond 2^31 samples are 4% of the target's amplitude.
  sar::compression_options options{
      size.height, size.width, sar::phase_sign::negative, {ap::window_shape::none}, {ap::window_shape::none}};
  ap::host_image<ap::complex<float>> image(grid.size);
  {
    auto former = sar::make_image_former<float>(where, grid, options);
    former.add(sar::pulse_block{samples.view(), pulses});
    CHECK(former.finish(image).pulses == size.height);
    CHECK(norm(image(4, 4) - ap::complex<float>{0, 2}) < 1e-6);
    CHECK(former.bytes() < 1 << 30);
  }

  // The separate calls hold every profile at once. Without upsampling, only the interpolated sum is a reference.
  options.upsample = 1;
  options.interpolation = ap::interpolation::linear;
  options.compensate = false;
  auto compressor = sar::make_range_compressor<float>(where, options);
  const auto profiles = compressor.compress({samples.view(), pulses});
  auto projected = ap::make_image<ap::complex<float>>(where, grid.size);
  sar::make_backprojector<float>(where, grid).project(profiles, projected, {options.interpolation});
  image = ap::copy_to_host(where, projected);
  CHECK(image(4, 4).im > 1.2);  // 2 times the mean of a linearly interpolated sinc, about 0.77

  samples = {};
  const auto bins = ap::copy_to_host(where, profiles.bins);
  std::vector<ap::vec3> row;
  std::vector<reference::value> found;
  for (ap::index_t x = 0; x < 8; ++x) {
    row.push_back(grid.position(x, 4));
    found.emplace_back(image(x, 4).re, image(x, 4).im);
  }
  const sar::range_profiles on_host{bins.view(), profiles.geometry, profiles.sign, true};
  CHECK(reference::error_db(found, reference::interpolated_sum(on_host, row, options.interpolation)) < -75);
}

}  // namespace testing
