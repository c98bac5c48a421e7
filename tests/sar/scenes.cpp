#include "tests/sar/scenes.hpp"

#include <cstring>
#include <numbers>
#include <random>

namespace testing {

complex_image noise(ap::extent size, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  complex_image image(size);
  for (auto& pixel : std::span(image.data(), static_cast<std::size_t>(size.area()))) {
    pixel = {uniform(random), uniform(random)};
  }
  return image;
}

history clutter(const sar::spotlight& track) {
  return {noise({track.samples_per_pulse, track.pulses}), make_pulses(track)};
}

std::vector<reference::value> values_of(complex_view image) {
  std::vector<reference::value> values;
  for (ap::index_t y = 0; y < image.height(); ++y) {
    for (ap::index_t x = 0; x < image.width(); ++x) values.emplace_back(image(x, y).re, image(x, y).im);
  }
  return values;
}

std::vector<ap::vec3> positions_of(const any_grid& grid) {
  const auto* flat = std::get_if<0>(&grid);
  const auto* relief = std::get_if<1>(&grid);
  const auto* anywhere = std::get_if<2>(&grid);
  const sar::plane base = flat != nullptr ? *flat : (relief != nullptr ? relief->base : sar::plane{});
  const ap::extent size = anywhere != nullptr ? anywhere->x.size() : base.size;
  std::vector<ap::vec3> positions;
  for (ap::index_t y = 0; y < size.height; ++y) {
    for (ap::index_t x = 0; x < size.width; ++x) {
      ap::vec3 point = base.origin + base.column_step * static_cast<double>(x) + base.row_step * static_cast<double>(y);
      if (relief != nullptr) point = point + relief->up * relief->heights(x, y);
      if (anywhere != nullptr) point = {anywhere->x(x, y), anywhere->y(x, y), anywhere->z(x, y)};
      positions.push_back(point);
    }
  }
  return positions;
}

double error_db(const complex_image& got, const std::vector<reference::value>& want) {
  return reference::error_db(values_of(got.view()), want);
}

double error_db(const complex_image& got, const complex_image& want) { return error_db(got, values_of(want.view())); }

bool same_bits(const complex_image& a, const complex_image& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), static_cast<std::size_t>(a.bytes())) == 0;
}

noisy_profiles::noisy_profiles(const sar::spotlight& track, ap::index_t bin_count, double bin_spacing)
    : bins(noise({bin_count, track.pulses})) {
  for (const sar::pulse& one : make_pulses(track)) {
    geometry.push_back({one.position, one.reference_range, -0.5 * static_cast<double>(bin_count) * bin_spacing,
                        bin_spacing, track.carrier});
  }
}

noisy_profiles aircraft(ap::index_t pulses) {
  return {{.pulses = pulses, .first_azimuth = 30, .last_azimuth = 30.1}, 1536, 0.0625};
}

sar::backprojection_report check_projection(const projector_rig& on, const noisy_profiles& profiles,
                                            const any_grid& grid, projection_style style) {
  sar::backprojection_report report;
  for (const auto kind : {ap::interpolation::cubic, ap::interpolation::linear}) {
    style.options.interpolation = kind;
    const projected got = on.project(profiles.get(), grid, style);
    report = got.report;
    INFO("cubic: ", kind == ap::interpolation::cubic, ", model: ", name_of(report.model));
    CHECK(error_db(got.image, reference::interpolated_sum(profiles.get(), positions_of(grid), kind)) <
          on.tolerance_db());
  }
  return report;
}

bool shared_memory_is_cut() { return std::getenv("APERTURE_SHARED_KIB") != nullptr; }

ap::host_image<float> hills(ap::extent size, double height) {
  ap::host_image<float> heights(size);
  for (ap::index_t y = 0; y < size.height; ++y) {
    for (ap::index_t x = 0; x < size.width; ++x) {
      heights(x, y) =
          static_cast<float>(height * std::sin(static_cast<double>(x) / 90) * std::cos(static_cast<double>(y) / 70));
    }
  }
  return heights;
}

history echoes(std::vector<sar::pulse> pulses, ap::index_t samples, const std::vector<sar::point_target>& targets,
               sar::phase_sign sign) {
  history data{complex_image({samples, std::ssize(pulses)}), std::move(pulses)};
  for (ap::index_t n = 0; const sar::pulse& one : data.pulses) {
    for (ap::index_t k = 0; k < samples; ++k) {
      const double frequency = one.first_frequency + static_cast<double>(k) * one.frequency_step;
      reference::value sum;
      for (const sar::point_target& target : targets) {
        const double distance = length(target.position - one.position) - one.reference_range;
        sum += reference::value(target.amplitude.re, target.amplitude.im) *
               std::polar(1., static_cast<int>(sign) * 4 * std::numbers::pi * frequency * distance / 299792458);
      }
      data.samples(k, n) = {sum.real(), sum.imag()};
    }
    ++n;
  }
  return data;
}

void make_and_destroy_plans(const rig& on, int count) {
  const history data = clutter({.pulses = 4, .samples_per_pulse = 16});
  const auto form = [&] { return on.form(data, sar::ground_plane({2, 2}, 0.3), options_for(data)).image; };
  const complex_image first = form();
  int alike = 0;
  for (int plan = 0; plan < count; ++plan) alike += same_bits(form(), first) ? 1 : 0;
  CHECK(alike == count);
}

std::vector<double> spoil(history& data, const std::function<double(double)>& error_at) {
  std::vector<double> errors;
  for (ap::index_t n = 0; n < data.samples.height(); ++n) {
    const double error =
        errors.emplace_back(error_at(2 * static_cast<double>(n) / static_cast<double>(data.samples.height() - 1) - 1));
    for (ap::index_t k = 0; k < data.samples.width(); ++k)
      data.samples(k, n) = data.samples(k, n) * ap::complex<double>{std::cos(error), std::sin(error)};
  }
  return errors;
}

sar::compression_options options_for(const history& data, ap::window_shape shape) {
  return {.pulses = data.samples.height(),
          .samples_per_pulse = data.samples.width(),
          .range_window = {shape},
          .pulse_window = {shape}};
}

std::vector<reference::value> exact_image(const history& data, const sar::plane& grid,
                                          const sar::compression_options& options,
                                          const std::vector<std::size_t>& left_out) {
  // The windows have a test of their own, against SciPy's values.
  const auto weights = [](const ap::window& kind, ap::index_t count) {
    const ap::window_weights weight(kind, count);
    std::vector<double> all;
    for (ap::index_t i = 0; i < count; ++i) all.push_back(weight(i));
    return all;
  };
  std::vector<double> pulse_weights = weights(options.pulse_window, data.samples.height());
  for (const std::size_t pulse : left_out) pulse_weights[pulse] = 0;
  return reference::exact_sum(values_of(data.samples.view()), data.pulses, pulse_weights,
                              weights(options.range_window, data.samples.width()), options.sign, positions_of(grid));
}

}  // namespace testing
