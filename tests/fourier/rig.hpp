// The Fourier and optics calls of one executor and precision, on fields in host memory. The tests are compiled once,
// against this.
#pragma once

#include <memory>
#include <variant>

#include "aperture/fourier/convolution.hpp"
#include "aperture/optics/microscope_options.hpp"
#include "aperture/optics/propagation.hpp"
#include "tests/reference/fourier.hpp"
#include "tests/support/executors.hpp"

namespace testing {

using reference::field;
using reference::field_of;
using reference::largest_difference;
using reference::random_field;
using reference::relative_error;

/// How the images of a call lie in memory.
enum class layout : unsigned char { dense, in_place, gaps };

struct filtered {
  field values;
  bool fused;
};

enum class arithmetic : unsigned char { multiply, multiply_conjugate, multiply_real, from_polar, to_polar, intensity };
enum class table : unsigned char { grid, radius, mask };

struct fourier_rig {
  fourier_rig() = default;
  fourier_rig(const fourier_rig&) = delete;
  fourier_rig& operator=(const fourier_rig&) = delete;
  virtual ~fourier_rig() = default;

  [[nodiscard]] virtual bool is_double() const = 0;
  [[nodiscard]] double limit(double in_float, double in_double) const { return is_double() ? in_double : in_float; }

  /// A real image is the real parts of a field. Two real results are its two parts.
  [[nodiscard]] virtual field fft(const field& input, int sign, ap::fft_options options, layout places) const = 0;
  [[nodiscard]] virtual field from_real(const field& input, ap::fft_options options, layout places) const = 0;
  [[nodiscard]] virtual field to_real(const field& spectrum, ap::extent size, ap::fft_options options,
                                      layout places) const = 0;
  [[nodiscard]] virtual field compute(arithmetic which, const field& a, const field& b) const = 0;
  [[nodiscard]] virtual field tabulate(table which, ap::extent size, ap::frequency_options options,
                                       ap::optics::annulus radii) const = 0;
  [[nodiscard]] virtual field pad(const field& input, ap::extent canvas, ap::border_mode border,
                                  field::number beyond) const = 0;

  [[nodiscard]] virtual filtered filter(const field& input, const field& gains, ap::frequency_filter_options options,
                                        layout places) const = 0;
  [[nodiscard]] virtual field convolve(const field& input, const field& taps,
                                       ap::convolution_filter_options options) const = 0;

  using setup = std::variant<ap::optics::microscope_options, ap::optics::classic_options>;
  [[nodiscard]] virtual field observe_phase(const field& phase, const setup& options) const = 0;
  [[nodiscard]] virtual field observe_field(const field& specimen, const setup& options) const = 0;
  /// One distance goes through `propagate`, and several through `focal_stack`.
  [[nodiscard]] virtual field propagate(const field& input, const ap::optics::propagation_options& options,
                                        const std::vector<double>& distances) const = 0;

  /// Another rig of this kind, on a stream of its own.
  [[nodiscard]] virtual std::unique_ptr<fourier_rig> twin() const = 0;
};

const fourier_rig& cpu_fourier_rig(bool in_double);
const fourier_rig& gpu_fourier_rig(bool in_double);

}  // namespace testing

/// Runs `check(rig)` in both precisions on each executor.
#define FOURIER_ON_EACH_EXECUTOR(name, check)           \
  TEST_CASE(name " [cpu]") {                            \
    for (const bool in_double : {false, true}) {        \
      CAPTURE(in_double);                               \
      check(cpu_fourier_rig(in_double));                \
    }                                                   \
  }                                                     \
  TEST_CASE(name " [gpu]") {                            \
    ON_GPU(for (const bool in_double : {false, true}) { \
      CAPTURE(in_double);                               \
      check(gpu_fourier_rig(in_double));                \
    })                                                  \
  }
