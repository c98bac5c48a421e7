// The Fourier rig for any executor.
#pragma once

#include "aperture/fourier/detail/everything.hpp"
#include "aperture/optics/microscope.hpp"
#include "tests/fourier/placed.hpp"

namespace testing {

template <class T, class Executor>
class fourier_rig_on final : public fourier_rig {
  using complex_image = placed<ap::complex<T>, Executor>;
  using real_image = placed<T, Executor>;

 public:
  /// Each call of `make` gives an executor that is independent of the others.
  explicit fourier_rig_on(Executor (*make)()) : make_(make), where_(make()) {}

  [[nodiscard]] bool is_double() const override { return sizeof(T) == 8; }
  [[nodiscard]] std::unique_ptr<fourier_rig> twin() const override { return std::make_unique<fourier_rig_on>(make_); }

  [[nodiscard]] field fft(const field& input, int sign, ap::fft_options options, layout places) const override {
    auto plan = ap::make_fft_plan<T>(where_, input.size, options);
    complex_image from(where_, input, places);
    if (places == layout::in_place) {
      sign < 0 ? plan.forward(from.view()) : plan.inverse(from.view());
      return from.fetch();
    }
    complex_image to(where_, input.size, input.frames, places);
    sign < 0 ? plan.forward(from.view(), to.view()) : plan.inverse(from.view(), to.view());
    CHECK(largest_difference(from.fetch(), input) == 0);
    return to.fetch();
  }

  [[nodiscard]] field from_real(const field& input, ap::fft_options options, layout places) const override {
    auto plan = ap::make_real_fft_plan<T>(where_, input.size, options);
    real_image from(where_, input, places);
    complex_image to(where_, plan.spectrum_size(), input.frames, places);
    plan.forward(from.view(), to.view());
    complex_image whole(where_, input.size, input.frames, places);
    ap::make_fft_plan<T>(where_, input.size, options).forward(from.view(), whole.view());
    CHECK(relative_error(whole.fetch(), reference::dft(input, -1, options.dimensions)) < limit(1e-6, 3e-15));
    CHECK(largest_difference(from.fetch(), input) == 0);
    return to.fetch();
  }

  [[nodiscard]] field to_real(const field& spectrum, ap::extent size, ap::fft_options options,
                              layout places) const override {
    auto plan = ap::make_real_fft_plan<T>(where_, size, options);
    complex_image from(where_, spectrum, places);
    real_image to(where_, size, spectrum.frames, places);
    plan.inverse(from.view(), to.view());
    CHECK(largest_difference(from.fetch(), spectrum) == 0);
    return to.fetch();
  }

  [[nodiscard]] field compute(arithmetic which, const field& a, const field& b) const override {
    complex_image first(where_, a, layout::gaps);
    complex_image second(where_, b);
    real_image first_real(where_, a);
    real_image second_real(where_, b, layout::gaps);
    switch (which) {
      case arithmetic::multiply: ap::multiply(where_, first.view(), second.view(), first.view()); break;
      case arithmetic::multiply_conjugate:
        ap::multiply_conjugate(where_, first.view(), second.view(), first.view());
        break;
      case arithmetic::multiply_real: ap::multiply(where_, first.view(), second_real.view(), first.view()); break;
      case arithmetic::from_polar: ap::from_polar(where_, first_real.view(), second_real.view(), first.view()); break;
      case arithmetic::to_polar:
        ap::to_polar(where_, first.view(), first_real.view(), second_real.view());
        return join(first_real, second_real);
      case arithmetic::intensity: ap::intensity(where_, first.view(), first_real.view()); return first_real.fetch();
    }
    return first.fetch();
  }

  [[nodiscard]] field tabulate(table which, ap::extent size, ap::frequency_options options,
                               ap::optics::annulus radii) const override {
    real_image first(where_, size, 2, layout::gaps);
    real_image second(where_, field{size, 2});
    if (which == table::grid) ap::frequency_grid(where_, first.view(), second.view(), options);
    if (which == table::radius) ap::radial_frequency(where_, first.view(), options);
    if (which == table::mask) {
      ap::annular_mask(where_, first.view(), radii.inner, radii.outer, options);
      ap::circular_mask(where_, second.view(), radii.outer, options);
    }
    return join(first, second).frame(1);
  }

  [[nodiscard]] field pad(const field& input, ap::extent canvas, ap::border_mode border,
                          field::number beyond) const override {
    complex_image from(where_, input, layout::gaps);
    complex_image to(where_, canvas, input.frames, layout::gaps);
    ap::pad_centered(where_, from.view(), to.view(),
                     {border, {static_cast<T>(beyond.real()), static_cast<T>(beyond.imag())}});
    complex_image middle(where_, input.size, input.frames);
    ap::copy(where_, ap::crop_centered(to.view(), input.size), middle.view());
    CHECK(largest_difference(middle.fetch(), input) == 0);
    return to.fetch();
  }

  [[nodiscard]] filtered filter(const field& input, const field& gains, ap::frequency_filter_options options,
                                layout places) const override {
    return filter_on<T>(where_, input, gains, options, places);
  }

  [[nodiscard]] field convolve(const field& input, const field& taps,
                               ap::convolution_filter_options options) const override {
    placed<double, ap::cpu> kernel(ap::cpu{}, taps, layout::gaps);
    real_image pixels(where_, input, layout::gaps);
    ap::make_convolution_filter<T>(where_, input.size, kernel.view(), options).apply(pixels.view(), pixels.view());
    return pixels.fetch();
  }

  [[nodiscard]] field observe_phase(const field& phase, const setup& options) const override {
    real_image pixels(where_, phase, layout::gaps);
    make_microscope(phase.size, options).observe(pixels.view(), pixels.view());
    return pixels.fetch();
  }

  [[nodiscard]] field observe_field(const field& specimen, const setup& options) const override {
    complex_image from(where_, specimen);
    real_image to(where_, specimen.size, specimen.frames);
    make_microscope(specimen.size, options).observe(from.view(), to.view());
    return to.fetch();
  }

  [[nodiscard]] field propagate(const field& input, const ap::optics::propagation_options& options,
                                const std::vector<double>& distances) const override {
    auto plan = ap::optics::make_propagator<T>(where_, input.size, options);
    complex_image from(where_, input, layout::gaps);
    if (distances.size() == 1) {
      plan.propagate(from.view(), from.view(), distances[0]);
      return from.fetch();
    }
    complex_image planes(where_, input.size, input.frames * std::ssize(distances), layout::gaps);
    real_image intensities(where_, input.size, input.frames * std::ssize(distances));
    plan.focal_stack(from.view(), planes.view(), distances);
    plan.focal_stack(from.view(), intensities.view(), distances);
    field result = planes.fetch();
    CHECK(relative_error(intensities.fetch(), each_value(result, [](auto z) { return std::norm(z); })) <
          limit(2e-7, 4e-16));
    return result;
  }

 private:
  static field join(real_image& first, real_image& second) {
    field both = first.fetch();
    const field other = second.fetch();
    for (std::size_t i = 0; i < both.values.size(); ++i) both.values[i].imag(other.values[i].real());
    return both;
  }

  [[nodiscard]] auto make_microscope(ap::extent size, const setup& options) const {
    return std::visit([&](const auto& one) { return ap::optics::make_microscope<T>(where_, size, one); }, options);
  }

  Executor (*make_)();
  Executor where_;
};

template <class Executor>
const fourier_rig& fourier_rig_of(bool in_double, Executor (*make)()) {
  static const fourier_rig_on<float, Executor> single(make);
  static const fourier_rig_on<double, Executor> twice(make);
  return in_double ? static_cast<const fourier_rig&>(twice) : single;
}

}  // namespace testing
