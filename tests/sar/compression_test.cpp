// Range compression against its definition, as a sum over the samples.
#include <numbers>

#include "tests/sar/scenes.hpp"

namespace testing {
namespace {

/// Plain profiles with no window, at the ranges that the result itself declares.
std::vector<reference::value> summed_profiles(const history& data, const compressed& got, sar::phase_sign sign) {
  std::vector<reference::value> bins;
  const auto gain = static_cast<double>(data.samples.size().area());
  for (std::size_t n = 0; n < data.pulses.size(); ++n) {
    const sar::pulse& one = data.pulses[n];
    const sar::profile_geometry& profile = got.geometry[n];
    for (ap::index_t bin = 0; bin < got.bins.width(); ++bin) {
      const double d = profile.start_range + static_cast<double>(bin) * profile.bin_spacing;
      reference::value sum;
      for (ap::index_t k = 0; k < data.samples.width(); ++k) {
        const double frequency = one.first_frequency + static_cast<double>(k) * one.frequency_step;
        const double hertz_metres = (frequency - profile.carrier) * d + frequency * one.reference_shift;
        const auto sample = data.samples(k, static_cast<ap::index_t>(n));
        sum += reference::value(sample.re, sample.im) *
               std::polar(1 / gain, -static_cast<int>(sign) * 4 * std::numbers::pi * hertz_metres / 299792458);
      }
      bins.push_back(sum);
    }
  }
  return bins;
}

TEST_ON_EACH_RIG("a profile is the sum over its samples, for odd and even lengths and either sign") {
  for (const auto& [samples, bins] : {std::pair{16, 64}, {16, 63}, {17, 64}, {17, 67}, {16, 16}, {17, 17}, {1, 1}}) {
    history data = clutter({.pulses = 5, .samples_per_pulse = samples});
    data.pulses[1].frequency_step *= -1;
    data.pulses[2].reference_shift = 1.234;
    data.pulses[3].reference_range = 0;
    for (const auto sign : {sar::phase_sign::negative, sar::phase_sign::positive}) {
      INFO(samples, " samples, ", bins, " bins, sign ", static_cast<int>(sign));
      sar::compression_options options = options_for(data, ap::window_shape::none);
      options.sign = sign;
      options.bins = bins;
      options.compensate = false;
      const compressed got = on.compress(data, options);
      CHECK(error_db(got.bins, summed_profiles(data, got, sign)) < (on.is_double() ? -220 : -120));

      const sar::pulse& first = data.pulses[0];
      const double spacing = 299792458 / (2 * bins * first.frequency_step);
      const int center_bin = bins / 2;
      const int center_sample = samples / 2;
      CHECK(got.geometry[0].bin_spacing == doctest::Approx(spacing));
      CHECK(got.geometry[0].start_range == doctest::Approx(-center_bin * spacing));
      CHECK(got.geometry[0].carrier == first.first_frequency + center_sample * first.frequency_step);
      CHECK(got.geometry[2].reference_range == 10e3 + 1.234);
      CHECK(got.geometry[3].start_range == 0);
    }
  }
}

TEST_ON_EACH_RIG("compression and backprojection as separate calls give the exact sum") {
  history data = clutter({.pulses = 30, .samples_per_pulse = 64});
  data.samples(5, 7).im = not_a_number;
  const sar::plane grid = sar::ground_plane({20, 20}, 0.4);
  for (const bool compensate : {true, false}) {
    sar::compression_options options = options_for(data);
    options.pulses = 100;  // more than the call has
    options.compensate = compensate;
    const compressed got = on.compress(data, options);
    CHECK(got.pulses_left_out == 1);
    CHECK(got.profiles.compensated_for.has_value() == compensate);
    CHECK(error_db(on.project(got.profiles, grid, {}).image, exact_image(data, grid, options, {7})) < -72);
  }
}

TEST_ON_EACH_RIG("pulses that take several batches of the FFT") {
  const history data = clutter({.pulses = 71, .samples_per_pulse = 8});
  sar::compression_options options = options_for(data, ap::window_shape::none);
  options.bins = 32768;
  options.compensate = false;
  const compressed got = on.compress(data, options);
  // The reference range's bin is the mean of the samples.
  std::vector<reference::value> means(71);
  for (std::size_t i = 0; const auto& sample : values_of(data.samples.view())) means[i++ / 8] += sample / (8. * 71);
  CHECK(reference::error_db(values_of(got.bins.crop({16384, 0, 1, 71})), means) < on.rounding_db());
}

TEST_ON_EACH_RIG("range compression names a bad argument") {
  history data = clutter({.pulses = 5, .samples_per_pulse = 16});
  const auto refuses = [&](const char* words, const sar::compression_options& options) {
    check_throws(words, [&] { static_cast<void>(on.compress(data, options)); });
  };
  refuses("samples_per_pulse is 0", {.pulses = 5});
  refuses("pulses is 0", {.samples_per_pulse = 16});
  refuses("is 16 x 5, but must be 15 x 5", {.pulses = 5, .samples_per_pulse = 15});
  refuses("there are 5 pulses, but the plan is for 4", {.pulses = 4, .samples_per_pulse = 16});
  refuses("upsample is 0.5", {.pulses = 5, .samples_per_pulse = 16, .upsample = 0.5});
  refuses("upsample is nan", {.pulses = 5, .samples_per_pulse = 16, .upsample = not_a_number});
  refuses("bins is 15", {.pulses = 5, .samples_per_pulse = 16, .bins = 15});
  refuses("nbar is 0", {.pulses = 5, .samples_per_pulse = 16, .pulse_window = {.nbar = 0}});
  data.pulses[3].frequency_step = 0;
  refuses("frequency step of pulse 3 is 0", options_for(data));
}

}  // namespace
}  // namespace testing
