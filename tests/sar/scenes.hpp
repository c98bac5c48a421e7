// Collections for the SAR tests, and the comparison of an image with the references.
#pragma once

#include "tests/reference/sar.hpp"
#include "tests/sar/rig.hpp"

namespace testing {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// White noise, the hardest profile to interpolate. Its values are exact in `float`.
complex_image noise(ap::extent size, unsigned seed = 1);
/// Samples of noise, which are a scene full of scatterers.
history clutter(const sar::spotlight& track);

std::vector<reference::value> values_of(complex_view image);
std::vector<ap::vec3> positions_of(const any_grid& grid);
double error_db(const complex_image& got, const std::vector<reference::value>& want);
double error_db(const complex_image& got, const complex_image& want);
bool same_bits(const complex_image& a, const complex_image& b);

/// Profiles of noise, centred on the reference range.
struct noisy_profiles {
  noisy_profiles(const sar::spotlight& track, ap::index_t bin_count, double bin_spacing);

  [[nodiscard]] host_profiles get() const { return {bins.view(), geometry, sign, periodic}; }

  complex_image bins;
  std::vector<sar::profile_geometry> geometry;
  sar::phase_sign sign = sar::phase_sign::negative;
  bool periodic = false;
};

/// X band from 10 km, over 96 m of range.
noisy_profiles aircraft(ap::index_t pulses = 40);

/// Checks both interpolators against the reference, and returns the report of the linear one.
sar::backprojection_report check_projection(const projector_rig& on, const noisy_profiles& profiles,
                                            const any_grid& grid, projection_style style = {});

/// Whether APERTURE_SHARED_KIB is set. Results must still be right, but a slower path may give them.
bool shared_memory_is_cut();

/// Heights of rolling hills.
ap::host_image<float> hills(ap::extent size, double height);

/// The samples of point targets, by their definition.
history echoes(std::vector<sar::pulse> pulses, ap::index_t samples, const std::vector<sar::point_target>& targets,
               sar::phase_sign sign = sar::phase_sign::negative);

/// Forms a small image by a new former each time, and checks that all are alike.
void make_and_destroy_plans(const rig& on, int count);

/// Turns each pulse by `error_at(t)` radians, for t from -1 to 1, and returns those errors.
std::vector<double> spoil(history& data, const std::function<double(double)>& error_at);

sar::compression_options options_for(const history& data, ap::window_shape shape = ap::window_shape::taylor);

/// The exact sum, with no weight for the pulses in `left_out`.
std::vector<reference::value> exact_image(const history& data, const sar::plane& grid,
                                          const sar::compression_options& options,
                                          const std::vector<std::size_t>& left_out = {});

}  // namespace testing
