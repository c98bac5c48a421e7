// The definitions of SAR imaging as plain loops in `double`. They share no mathematics with the library.
#pragma once

#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "aperture/sar/pulses.hpp"

namespace reference {

namespace ap = aperture;
using value = std::complex<double>;

/// 10 log10(sum |got - want|^2 / sum |want|^2). A NaN anywhere, or lengths that differ, give +infinity.
double error_db(std::span<const value> got, std::span<const value> want);

using pixel_weight = std::function<double(std::size_t pulse, std::size_t pixel)>;

/// The sum that backprojection is defined as, at each pixel.
template <ap::real T>
std::vector<value> interpolated_sum(const ap::sar::range_profiles<T, ap::host_memory>& profiles,
                                    std::span<const ap::vec3> pixels, ap::interpolation kind,
                                    const pixel_weight& weight = {});

/// The windowed sum over every sample of every pulse, which the whole chain approximates.
std::vector<value> exact_sum(std::span<const value> samples, std::span<const ap::sar::pulse> pulses,
                             std::span<const double> pulse_weights, std::span<const double> sample_weights,
                             ap::sar::phase_sign sign, std::span<const ap::vec3> pixels);

}  // namespace reference
