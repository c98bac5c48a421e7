// How a kernel that uses nothing of the library enters the study. docs/lessons/own_kernel.md explains it.
#pragma once

#include <vector_types.h>

#include <cstddef>
#include <cstdint>
#include <functional>

// The variant's word in the names of its rows. The build gives the study's own kernels theirs.
#ifndef APERTURE_KERNEL_WORD
#define APERTURE_KERNEL_WORD "own"
#endif

namespace benchmarks::study {

/// A square image on the plane z = 0. Lengths are in metres, and the arrays are on the device.
struct sar_problem {
  const float2* profiles;  // a row of `bins` for each pulse
  const double3* antennas;
  int pulses;
  int bins;
  int side;
  double first_pixel;  // its x, and its y
  double pixel_spacing;
  double first_bin;  // its range
  double bin_spacing;
  double reference_range;  // at which the phase is 0
  double cycles_per_metre;
};

/// One of its two launches is set.
struct plain_kernel {
  const char* subject;
  const char* word;
  const char* file;
  std::size_t pixel_bytes;
  std::function<void(const void* input, void* output, int width, int height)> on_images{};
  std::function<void(const sar_problem& problem, void* image)> on_pulses{};
  /// It then runs only at the small size, and once for each timing.
  bool is_very_slow = false;
};

/// Call these before `main` begins. They return true, which a constant can be set to.
bool enter(const plain_kernel& kernel);

/// The images are on the device, with no gaps between their rows. The width and the height are the output's.
template <class Pixel>
bool enter(const char* subject, void (*launch)(const Pixel* input, Pixel* output, int width, int height),
           const char* word = APERTURE_KERNEL_WORD, const char* file = __builtin_FILE()) {
  return enter({subject, word, file, sizeof(Pixel), [launch](const void* input, void* output, int width, int height) {
                  launch(static_cast<const Pixel*>(input), static_cast<Pixel*>(output), width, height);
                }});
}

inline bool enter(const char* subject, void (*launch)(const sar_problem& problem, float2* image),
                  const char* word = APERTURE_KERNEL_WORD, const char* file = __builtin_FILE()) {
  return enter({subject, word, file, sizeof(float2), {}, [launch](const sar_problem& problem, void* image) {
                  launch(problem, static_cast<float2*>(image));
                }});
}

}  // namespace benchmarks::study
