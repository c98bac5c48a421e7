#include "aperture/optics/microscope.hpp"

#include "aperture/io/npy.hpp"
#include "tests/fourier/rig.hpp"

namespace testing {
namespace {

using namespace ap::optics;
using number = field::number;
using reference::fftfreq;
using std::numbers::pi;

/// Periodic, with axial light, a pupil that reaches the Nyquist frequency, and a plate that changes only the zero bin.
microscope_options ideal(contrast mode, double transmission = 0.5, double shift = pi / 2) {
  return {.pixel_size = 0.25,
          .wavelength = 0.5,
          .numerical_aperture = 1,
          .mode = mode,
          .light = illumination::axial,
          .plate = {annulus{0, 0}, transmission, shift},
          .margin = 0};
}

constexpr microscope_options for_the_cell{.pixel_size = 0.139, .wavelength = 0.647, .numerical_aperture = 0.65};

field intensity_of(const field& values) {
  return each_value(values, [](number z) { return std::norm(z); });
}

double mean_of(const field& values) {
  long double sum = 0;
  for (const number value : values.values) sum += value.real();
  return static_cast<double>(sum / static_cast<long double>(values.values.size()));
}

/// A smooth bump. Its values have few enough bits that adding 1 is exact in `float`.
field bump(ap::extent size, double height, double radius) {
  return field_of(size, [&](double x, double y) {
    const double distance =
        std::hypot(x - 0.45 * static_cast<double>(size.width), y - 0.5 * static_cast<double>(size.height));
    return std::round(0x1p20 * height * std::exp(-std::pow(distance / radius, 4))) / 0x1p20;
  });
}

std::optional<field> read_or_skip(const std::string& name) {
  const auto path = data_or_skip(name);
  if (!path) return std::nullopt;
  const auto image = ap::io::npy_file(*path).read_image<double>();
  return field{image.size(), 1, {image.data(), image.data() + image.size().area()}};
}

void check_flat(const fourier_rig& rig) {
  const auto flat = [](ap::extent size, double value) { return field_of(size, [=](double, double) { return value; }); };
  CHECK(largest_difference(rig.observe_phase(flat({321, 255}, 1), classic_options{}), flat({321, 255}, 0.49)) <
        rig.limit(9e-6, 2e-14));
  microscope_options options{.pixel_size = 0.25, .wavelength = 0.5, .numerical_aperture = 1};
  for (const auto& [mode, level] : {std::pair{contrast::dark, 0.25},
                                    {contrast::dark_field, 0},
                                    {contrast::interference, 0.5},
                                    {contrast::bright_field, 1}}) {
    options.mode = mode;
    CHECK(largest_difference(rig.observe_phase(flat({9, 6}, 2), options), flat({9, 6}, level)) <
          rig.limit(2e-6, 1e-14));
  }
}
FOURIER_ON_EACH_EXECUTOR("a flat phase gives a flat picture", check_flat)

void check_ideal_plate(const fourier_rig& rig) {
  for (const ap::extent size : {ap::extent{48, 32}, {45, 38}}) {
    const number plate = std::polar(0.4, 0.9);
    const auto want = [&](const field& input) {
      const number mean = std::reduce(input.values.begin(), input.values.end()) / static_cast<double>(size.area());
      return each_value(input, [&](number z) { return std::norm(z + (plate - 1.) * mean); });
    };
    const field any = each_value(random_field(size), [](number z) { return (z + 1.) / 2.; });
    const field zero_bin = field_of(size, [&](double x, double y) { return x + y == 0 ? plate : 1; });
    CHECK(largest_difference(intensity_of(rig.filter(any, zero_bin, {}, layout::dense).values), want(any)) <
          rig.limit(2e-5, 3e-14));

    // A microscope has a pupil too, so its field keeps within that.
    const field pupil = field_of(size, [&](double x, double y) {
      return std::hypot(fftfreq(x, size.width), fftfreq(y, size.height)) < 0.49 ? 1 : 0;
    });
    const field resolved = reference::filter(any, pupil);
    CHECK(largest_difference(rig.observe_field(resolved, ideal(contrast::bright, 0.4, 0.9)), want(resolved)) <
          rig.limit(2e-5, 3e-14));
  }
}
FOURIER_ON_EACH_EXECUTOR("an ideal plate changes only the mean of the field", check_ideal_plate)

void check_gratings(const fourier_rig& rig) {
  const auto grating = [](double depth) {
    return field_of({64, 48}, [=](double x, double) { return depth * std::cos(2 * pi * x / 64); });
  };
  constexpr double weak = 0.01;
  for (const auto& [mode, sign] : {std::pair{contrast::bright, 1.}, {contrast::dark, -1}}) {
    const field relative =
        each_value(rig.observe_phase(grating(weak), ideal(mode)), [](number level) { return level / 0.25; });
    const double slope = sign * 2 / 0.5;
    CHECK(largest_difference(relative, each_value(grating(weak), [&](number phase) { return 1. + slope * phase; })) <
          4 * weak * weak);
  }
  const double direct = std::cyl_bessel_j(0, 1.3);
  CHECK(std::abs(mean_of(rig.observe_phase(grating(1.3), ideal(contrast::dark_field))) - (1 - direct * direct)) <
        rig.limit(3e-7, 9e-15));
}
FOURIER_ON_EACH_EXECUTOR("a weak grating shows linearly, and a strong one's dark field follows Bessel's function",
                         check_gratings)

void check_symmetries(const fourier_rig& rig) {
  for (const ap::extent size : {ap::extent{96, 101}, {125, 98}}) {
    const field phase = bump(size, 2, 6);
    const field dark = rig.observe_phase(phase, classic_options{});
    CHECK(largest_difference(rig.observe_phase(each_value(phase, [](number z) { return z + 1.; }), classic_options{}),
                             dark) < rig.limit(8e-6, 2e-14));
    CHECK(largest_difference(rig.observe_phase(phase, classic_options{.mode = contrast::bright, .phase_scale = -1}),
                             dark) < rig.limit(8e-6, 2e-14));
    CHECK(largest_difference(rig.observe_phase(phase, classic_options{.mode = contrast::bright}), dark) > 0.1);
  }
}
FOURIER_ON_EACH_EXECUTOR("a constant phase changes nothing, nor does negating the phase and the plate together",
                         check_symmetries)

void check_interference(const fourier_rig& rig) {
  const auto phase = [](double x, double y) {
    return 1.1 * std::sin(2 * pi * x / 96) + 0.7 * std::cos(2 * pi * (x / 96 + y / 80));
  };
  microscope_options options = ideal(contrast::interference);
  options.interference = {.shear = 5 * options.pixel_size, .angle = std::atan2(4, 3), .bias = 0.8};
  const field want = field_of({96, 80}, [&](double x, double y) {
    return std::pow(std::sin((phase(x + 3, y + 4) - phase(x, y) + 0.8) / 2), 2);
  });
  CHECK(largest_difference(rig.observe_phase(field_of(want.size, phase), options), want) < rig.limit(1e-5, 3e-14));
}
FOURIER_ON_EACH_EXECUTOR("interference contrast shows the sheared difference of the phase", check_interference)

void check_airy(const fourier_rig& rig) {
  constexpr double unit = 16;  // wavelength / NA, in pixels
  field point{{1024, 1024}};
  point(512, 512) = 1;
  const field spot = rig.observe_field(point, microscope_options{.pixel_size = 1 / unit,
                                                                 .wavelength = 0.5,
                                                                 .numerical_aperture = 0.5,
                                                                 .mode = contrast::bright_field,
                                                                 .light = illumination::axial,
                                                                 .margin = 0});
  // The amplitude changes sign between pixels 9 and 10. A cubic through four pixels finds where.
  const auto amplitude = [&](double x) {
    double sum = 0;
    for (int i = 8; i <= 11; ++i) {
      double term = std::sqrt(spot(512 + i, 512).real()) * (i <= 9 ? 1 : -1);
      for (int k = 8; k <= 11; ++k) term *= k == i ? 1 : (x - k) / (i - k);
      sum += term;
    }
    return sum;
  };
  double zero = 9;
  while (zero < 10 && amplitude(zero) > 0) zero += 1e-4;
  CHECK(std::abs(zero / unit / 0.60983 - 1) < 2e-3);
  const field core = field_of(spot.size, [&](double x, double y) {
    return std::hypot(x - 512, y - 512) < zero ? spot(std::lround(x), std::lround(y)) : 0;
  });
  CHECK(std::abs(mean_of(core) / mean_of(spot) - 0.8378) < 1e-3);
}
FOURIER_ON_EACH_EXECUTOR("a point gives Airy's pattern", check_airy)

/// Here the light itself is tilted, by 12 bins each way, and the pupil stays where it is.
void check_tilts(const fourier_rig& rig) {
  const field phase = each_value(random_field({80, 80}, 3), [](number z) { return z.real(); });
  const microscope_options options{.pixel_size = 0.1,
                                   .wavelength = 0.5,
                                   .numerical_aperture = 1.26,
                                   .plate = {annulus{0.5, 0.7}, 0.3, 1, 0.5},
                                   .ring = {annulus{0.15 / 0.252, 0.15 / 0.252}, 1, 4},
                                   .defocus = 0.8,
                                   .refractive_index = 1.5,
                                   .margin = 0,
                                   .frames = 2};
  const auto step = [](double past) {
    const double part = std::clamp(past / 0.1 + 0.5, 0., 1.);
    return 3 * part * part - 2 * part * part * part;
  };
  const field pupil = field_of(phase.size, [&](double x, double y) {
    const double rho = std::hypot(fftfreq(x, 80), fftfreq(y, 80)) / 0.1;
    if (rho > 1.26 / 0.5) return number{};
    const double cover = step(rho / 2.52 - 0.5) * step(0.7 - rho / 2.52);
    return (1 - cover + cover * std::polar(0.3, -1.)) * std::polar(1., 2 * pi * 0.8 * std::sqrt(9 - rho * rho));
  });
  field want{phase.size, 3};
  for (const number tilt : {number{12, 0}, {-12, 0}, {0, 12}, {0, -12}}) {
    int next = 0;
    const field lit = each_value(phase, [&](number value) {
      const int x = next % 80;
      const int y = next++ / 80;
      return std::polar(1., value.real() + 2 * pi * std::fmod(tilt.real() * x + tilt.imag() * y, 80) / 80);
    });
    const field seen = reference::filter(lit, pupil);
    for (std::size_t i = 0; i < want.values.size(); ++i) want.values[i] += std::norm(seen.values[i]) / 4;
  }
  CHECK(relative_error(rig.observe_phase(phase, options), want) < rig.limit(3e-6, 2e-14));
}
FOURIER_ON_EACH_EXECUTOR("a ring is the sum of the pictures under tilted light", check_tilts)

void check_convergence(const fourier_rig& rig) {
  if (rig.is_double()) return;
  const auto picture = [&](int circles, int angles) {
    microscope_options options{
        .pixel_size = 0.25, .wavelength = 0.55, .numerical_aperture = 0.8, .ring = {{}, circles, angles}};
    return rig.observe_phase(bump({64, 64}, 2.5, 18), options);
  };
  const field converged = picture(6, 45);
  double before = 1;
  for (const auto& [circles, angles] : {std::pair{1, 5}, {2, 7}, {3, 11}, {4, 21}}) {
    const double error = relative_error(picture(circles, angles), converged);
    CHECK(error < before / 2);
    if (circles == light_ring{}.circles) CHECK(error < 0.01);
    before = error;
  }
}
FOURIER_ON_EACH_EXECUTOR("the ring's quadrature converges", check_convergence)

void check_classic_cell(const fourier_rig& rig) {
  const auto phase = read_or_skip("data/cells/hl60_qlsi_phase_140x140_f32.npy");
  const auto want = phase ? read_or_skip("expected/cell_classic.npy") : std::nullopt;
  if (want) CHECK(largest_difference(rig.observe_phase(*phase, classic_options{}), *want) < rig.limit(1e-5, 1e-13));
}
FOURIER_ON_EACH_EXECUTOR("the classic preset gives the expected picture of a measured cell", check_classic_cell)

void check_canvas(const fourier_rig& rig, const field& phase) {
  for (const illumination light : {illumination::ring, illumination::axial}) {
    microscope_options options = for_the_cell;
    options.light = light;
    const field alone = rig.observe_phase(phase, options);
    const field larger =
        rig.observe_phase(pad(phase, {340, 300}, ap::border_mode::replicate), options).crop({100, 80, 140, 140});
    CHECK(largest_difference(larger, alone) < 0.01 * mean_of(alone));
  }
}

void check_ring_cell(const fourier_rig& rig) {
  if (rig.is_double()) return;
  check_canvas(rig, bump({140, 140}, 2.5, 40));
  const auto phase = read_or_skip("data/cells/hl60_qlsi_phase_140x140_f32.npy");
  if (!phase) return;
  check_canvas(rig, *phase);
  const field picture = rig.observe_phase(*phase, for_the_cell);
  const auto level = [&](ap::rectangle part) { return mean_of(picture.crop(part)); };
  CHECK(level({40, 40, 60, 60}) < 0.8 * 0.25);
  CHECK(level({60, 120, 20, 6}) > 1.7 * 0.25);
}
FOURIER_ON_EACH_EXECUTOR("a cell is dark in a bright halo, whatever the canvas", check_ring_cell)

TEST_CASE("a microscope refuses what it cannot show") {
  const auto refuses = [](const char* words, const std::function<void(microscope_options&)>& spoil) {
    microscope_options options = for_the_cell;
    spoil(options);
    check_throws(words, [&] { canvas_for({10, 10}, options); });
  };
  refuses("pixels of 0.5 cannot sample these optics", [](auto& options) { options.pixel_size = 0.5; });
  refuses("the wavelength is nan", [](auto& options) { options.wavelength = NAN; });
  refuses("the radii of the plate are 0.7 and 0.6", [](auto& options) { options.plate.radii = {0.7, 0.6}; });
  refuses("the radii of the ring", [](auto& options) { options.ring.radii = {0.7, 1.6}; });
  refuses("give a margin", [](auto& options) { options.plate.radii = {0.5, 0.5}; });
  refuses("a side can have at most", [](auto& options) { options.pixel_size = 1e-7; });
  refuses("transmission is 2", [](auto& options) { options.plate.transmission = 2; });
  refuses("0 angles", [](auto& options) { options.ring.angles = 0; });
  refuses("needs a refractive index",
          [](auto& options) { options = {0.1, 0.5, 1.4, contrast::dark, illumination::ring, {}, {}, {}, 1}; });
  check_throws("only the modes dark and bright",
               [] { canvas_for({10, 10}, classic_options{.mode = contrast::dark_field}); });
  check_throws("taps is 4", [] { canvas_for({10, 10}, classic_options{.plate = {0.1, 4, 1}}); });
  CHECK(canvas_for({1280, 960}, classic_options{}) == ap::extent{1356, 1018});
}

}  // namespace
}  // namespace testing
