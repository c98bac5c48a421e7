// The classic preset's canvas and transfer function.
#pragma once

#include <vector>

#include "aperture/optics/detail/waves.hpp"
#include "aperture/optics/microscope_options.hpp"

namespace aperture::optics::detail {

inline void require_valid(const char* what, const blurred_disc& disc) {
  require_positive(what, "the radius", disc.radius);
  require_positive(what, "sigma", disc.sigma);
  require(disc.taps >= 1 && disc.taps <= 4095 && disc.taps % 2 == 1, what, ": taps is ", disc.taps,
          ", but must be odd and from 1 to 4095");
}

/// Checks the options too.
inline extent classic_canvas(extent size, const classic_options& options) {
  require_size("microscope", size);
  require(options.mode <= contrast::bright, "microscope: the classic preset has only the modes dark and bright");
  require(options.margin >= 0 && options.margin <= 16, "microscope: the margin is ", options.margin,
          ", but must be from 0 to 16 times a side");
  require_valid("microscope: the plate", options.plate);
  require_valid("microscope: the pupil", options.pupil);
  require_finite("microscope", "the phase shift", options.phase_shift);
  require_finite("microscope", "the amplitude", options.amplitude);
  require_finite("microscope", "the phase scale", options.phase_scale);
  const auto side = [&](index_t count) {
    return count + 2 * static_cast<index_t>(std::floor(options.margin * static_cast<double>(count) + 0.5));
  };
  return {side(size.width), side(size.height)};
}

/// One axis of a blur on the centred grid.
struct bin_blur {
  const double* weights;
  int taps;

  template <class Value>
  APERTURE_INLINE double operator()(index_t bin, index_t count, const Value& value_at) const {
    double sum = 0;
    for (int i = 0; i < taps; ++i)
      sum += weights[i] * value_at(border_index(bin + i - taps / 2, count, border_mode::mirror));
    return sum;
  }
};

template <class Space>
struct blur_disc_rows {
  double radius;
  bin_blur blur;
  image_view<double, Space> result;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const double along_y = frequency_of(y, result.height(), frequency_order::centered);
    result(x, y) = blur(x, result.width(), [&](index_t column) APERTURE_INLINE_LAMBDA {
      return is_within({frequency_of(column, result.width(), frequency_order::centered), along_y}, radius) ? 1. : 0.;
    });
  }
};

/// A disc that is blurred along its rows already, and down its columns as it is read.
template <class Space>
struct half_blurred_disc {
  bin_blur blur;
  image_view<const double, Space> rows;

  APERTURE_INLINE double operator()(const frequency& at) const {
    const auto bin_of = [](double cycles, index_t count) {
      return ::llrint(cycles * static_cast<double>(count)) + count / 2;
    };
    const index_t x = bin_of(at.x, rows.width());
    return blur(bin_of(at.y, rows.height()), rows.height(),
                [&](index_t y) APERTURE_INLINE_LAMBDA { return rows(x, y); });
  }
};

template <class Space>
struct classic_gain {
  half_blurred_disc<Space> plate;
  half_blurred_disc<Space> pupil;
  double turns;
  double amplitude;

  APERTURE_INLINE complex<double> operator()(const frequency& at) const {
    return precise_phasor(wrapped_radians<double>(turns * plate(at))) * (amplitude * pupil(at));
  }
};

inline std::vector<double> gaussian_weights(const blurred_disc& disc) {
  std::vector<double> weights;
  double sum = 0;
  for (int i = -(disc.taps / 2); i <= disc.taps / 2; ++i)
    sum += weights.emplace_back(std::exp(-0.5 * (i / disc.sigma) * (i / disc.sigma)));
  for (double& weight : weights) weight /= sum;
  return weights;
}

/// Waits for the executor.
template <real T, executor Executor>
APERTURE_HIDDEN void set_classic_transfer(const Executor& where, frequency_filter<T, Executor>& filter,
                                          const classic_options& options) {
  using space = memory_space_of<Executor>;
  auto rows = make_image<double>(where, filter.canvas(), 2);
  const auto plate_weights = make_table(where, gaussian_weights(options.plate));
  const auto pupil_weights = make_table(where, gaussian_weights(options.pupil));
  const auto start = [&](const blurred_disc& disc, const double* weights, index_t frame) {
    const blur_disc_rows<space> first{disc.radius, {weights, disc.taps}, rows.view().frame(frame)};
    backend<space>::for_each(where, filter.canvas(), first, disc.taps);
    return half_blurred_disc<space>{first.blur, first.result};
  };
  filter.set_transfer(classic_gain<space>{
      start(options.plate, plate_weights.data(), 0), start(options.pupil, pupil_weights.data(), 1),
      (options.mode == contrast::dark ? -1 : 1) * options.phase_shift / (2 * pi), options.amplitude});
  where.wait();
}

}  // namespace aperture::optics::detail
