#include <aperture/optics.hpp>

#include "uses.hpp"

constexpr ap::cpu cpu;
constexpr auto wrap = ap::border_mode::wrap;

void use_transforms(ap::host_view<float> image, ap::host_view<ap::complex<float>> field) {
  ap::fft_plan<float, ap::cpu> plan =
      ap::make_fft_plan<float>(cpu, field.size(), ap::fft_options{.dimensions = 2, .frames = 1, .scale_inverse = true});
  plan.forward(field);
  plan.forward(field, field);
  plan.forward(image, field);
  plan.inverse(field);
  plan.inverse(field, field);
  ap::real_fft_plan<float, ap::cpu> half = ap::make_real_fft_plan<float>(cpu, image.size(), {});
  half.forward(image, field);
  half.inverse(field, image);
  use(plan.size(), plan.bytes(), half.size(), half.spectrum_size(), half.bytes(), ap::next_fast_size(7));

  const ap::shift_axes axes{.x = true, .y = true, .frames = false};
  ap::fftshift(cpu, field, axes);
  ap::fftshift(cpu, field, field, axes);
  ap::ifftshift(cpu, field, axes);
  ap::ifftshift(cpu, field, field, axes);
  ap::pad_centered(cpu, image, image, ap::pad_options<float>{.border = wrap, .border_value = 0});
  use(ap::crop_centered(image, {1, 1}));

  ap::multiply(cpu, field, image, field);
  ap::multiply_conjugate(cpu, field, field, field);
  ap::from_polar(cpu, image, image, field);
  ap::to_polar(cpu, field, image, image);
  ap::intensity(cpu, field, image);

  const ap::frequency_options grid{.spacing = 1, .order = ap::frequency_order::centered};
  ap::frequency_grid(cpu, image, image, grid);
  ap::radial_frequency(cpu, image, grid);
  ap::annular_mask(cpu, image, 0.1, 0.2, grid);
  ap::circular_mask(cpu, image, 0.2, grid);
  const ap::window taper{.shape = ap::window_shape::taylor, .nbar = 4, .sidelobe_db = -35};
  use(ap::frequency_of(1, 4, ap::frequency_order::fft), ap::window_weights(taper, 8)(0), ap::window_shape::none,
      ap::window_shape::hamming);
}

void use_filter(ap::host_view<float> image) {
  ap::frequency_filter<float, ap::cpu> filter =
      ap::make_frequency_filter<float>(cpu, image.size(),
                                       ap::frequency_filter_options{.canvas = ap::next_fast_canvas(image.size()),
                                                                    .border = wrap,
                                                                    .border_value = {},
                                                                    .frames = 1,
                                                                    .keeps_spectrum = true});
  filter.set_transfer([](const ap::frequency& at) { return at.x + at.y; });
  filter.set_transfer(image);
  filter.set_transfer(image, ap::frequency_order::centered);
  filter.apply(
      image, image, [](float value) { return ap::complex<float>{value, 0}; },
      [](ap::complex<float> z) { return z.re; });
  filter.analyze(image);
  filter.synthesize(image);
  use(filter.size(), filter.canvas(), filter.frames(), filter.is_fused(), filter.bytes(),
      ap::make_convolution_filter<float>(
          cpu, image.size(), image, ap::convolution_filter_options{.border = wrap, .border_value = 0, .frames = 1}));
}

void use_optics(ap::host_view<float> image, ap::host_view<ap::complex<float>> field) {
  namespace optics = ap::optics;
  const optics::annulus radii{.inner = 0.4, .outer = 0.5};
  const optics::microscope_options physical{
      .pixel_size = 0.2,
      .wavelength = 0.5,
      .numerical_aperture = 0.4,
      .mode = optics::contrast::dark,
      .light = optics::illumination::ring,
      .plate = optics::phase_plate{.radii = radii, .transmission = 0.5, .phase_shift = 1, .softness = 0},
      .ring = optics::light_ring{.radii = radii, .circles = 1, .angles = 3},
      .interference = optics::prism{.shear = 1, .angle = 0, .bias = 1},
      .defocus = 0,
      .refractive_index = 1,
      .margin = 0,
      .phase_scale = 1,
      .frames = 1};
  const optics::blurred_disc disc{.radius = 0.1, .taps = 3, .sigma = 1};
  const optics::classic_options classic{.mode = optics::contrast::bright,
                                        .margin = 0,
                                        .plate = disc,
                                        .pupil = disc,
                                        .phase_shift = 1,
                                        .amplitude = 1,
                                        .phase_scale = 1,
                                        .frames = 1};
  optics::microscope<float, ap::cpu> microscope = optics::make_microscope<float>(cpu, image.size(), physical);
  microscope.observe(image, image);
  use(microscope.size(), microscope.canvas(), microscope.bytes(),
      optics::make_microscope<float>(cpu, image.size(), classic), optics::contrast::dark_field,
      optics::contrast::interference, optics::contrast::bright_field, optics::illumination::axial);

  const optics::propagation_options travel{
      .pixel_size = 0.2, .wavelength = 0.5, .padding = 2, .border = wrap, .band_limit = true, .frames = 1};
  optics::propagator<float, ap::cpu> plan = optics::make_propagator<float>(cpu, field.size(), travel);
  plan.propagate(field, field, 1);
  use(optics::propagation_options{.farthest = 1});
  plan.focal_stack(field, image, std::vector{1., 2.});
  use(plan.size(), plan.canvas(), plan.bytes(), optics::canvas_for(image.size(), physical),
      optics::canvas_for(image.size(), classic), optics::canvas_for(image.size(), travel));
}
