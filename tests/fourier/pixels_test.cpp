// Frequency grids, masks, padding and complex arithmetic.
#include "tests/fourier/rig.hpp"

namespace testing {
namespace {

using ap::index_t;
using number = field::number;
using reference::fftfreq;

void check_grids(const fourier_rig& rig) {
  for (const ap::extent size : {ap::extent{5, 6}, {6, 5}, {1, 2}}) {
    const field in_fft_order = field_of(
        size, [&](double x, double y) { return number{fftfreq(x, size.width), fftfreq(y, size.height)} * 4.; });
    CHECK(largest_difference(rig.tabulate(table::grid, size, {0.25, ap::frequency_order::fft}, {}), in_fft_order) <
          rig.limit(1e-7, 1e-15));

    const auto from_middle = [](double index, index_t count) {
      return index / static_cast<double>(count) -
             std::floor(static_cast<double>(count) / 2) / static_cast<double>(count);
    };
    const field centered = field_of(
        size, [&](double x, double y) { return number{from_middle(x, size.width), from_middle(y, size.height)}; });
    const field grid = rig.tabulate(table::grid, size, {}, {});
    CHECK(largest_difference(grid, centered) < rig.limit(1e-7, 1e-15));
    CHECK(grid(size.width / 2, size.height / 2) == 0.);
    CHECK(largest_difference(rig.tabulate(table::radius, size, {}, {}),
                             each_value(centered, [](number f) { return std::abs(f); })) < rig.limit(1e-7, 1e-15));
  }
  check_throws("spacing is 0", [&] { static_cast<void>(rig.tabulate(table::radius, {2, 2}, {.spacing = 0}, {})); });
}
FOURIER_ON_EACH_EXECUTOR("frequency grids are NumPy's", check_grids)

/// Many bins lie exactly on these circles, such as (30, 40) and (7, 24).
void check_masks(const fourier_rig& rig) {
  const field want = field_of({150, 150}, [](double x, double y) {
    const double squared = (x - 75) * (x - 75) + (y - 75) * (y - 75);
    return number{squared >= 625 && squared < 2500 ? 1. : 0., squared < 2500 ? 1. : 0.};
  });
  CHECK(largest_difference(rig.tabulate(table::mask, want.size, {}, {1. / 6, 1. / 3}), want) == 0);
  CHECK(largest_difference(rig.tabulate(table::mask, want.size, {.spacing = 0.1}, {10. / 6, 10. / 3}), want) == 0);
  check_throws("the radii 2 and 1", [&] { static_cast<void>(rig.tabulate(table::mask, {2, 2}, {}, {2, 1})); });
}
FOURIER_ON_EACH_EXECUTOR("a bin on a mask's circle is outside it", check_masks)

void check_padding(const fourier_rig& rig) {
  for (int trial = 0; trial < 20; ++trial) {
    const field input = random_field({3 + trial % 2, 4 - trial % 2}, 2);
    const ap::extent canvas{20 + trial / 2 % 2, 5 + trial / 2 % 2};
    const auto border = static_cast<ap::border_mode>(trial / 4);
    const field padded = rig.pad(input, canvas, border, {2, 3});
    CHECK(largest_difference(padded, pad(input, canvas, border, {2, 3})) == 0);
    CHECK(padded(canvas.width / 2, canvas.height / 2) == input(input.size.width / 2, input.size.height / 2));
  }
  check_throws("the input is 4 x 4, but must be from 1 x 1 to 3 x 9",
               [&] { static_cast<void>(rig.pad(field{{4, 4}}, {3, 9}, {}, {})); });
}
FOURIER_ON_EACH_EXECUTOR("padding and cropping keep the centre, for every pair of parities", check_padding)

void check_arithmetic(const fourier_rig& rig) {
  const field a = random_field({37, 5}, 3);
  const auto check = [&](arithmetic which, const field& b, const std::function<number(number, number)>& formula) {
    std::size_t next = 0;
    const field want = each_value(a, [&](number z) { return formula(z, b.values[next++ % b.values.size()]); });
    CHECK(largest_difference(rig.compute(which, a, b), want) < rig.limit(1e-6, 2e-15));
  };
  for (const field& b : {random_field(a.size, 3, 2), random_field(a.size, 1, 3)}) {
    check(arithmetic::multiply, b, [](number x, number y) { return x * y; });
    check(arithmetic::multiply_conjugate, b, [](number x, number y) { return x * std::conj(y); });
    check(arithmetic::multiply_real, b, [](number x, number y) { return x * y.real(); });
    check(arithmetic::from_polar, each_value(b, [](number z) { return z * 0x1p30; }),
          [](number x, number y) { return x.real() * std::polar(1., y.real()); });
  }
  check(arithmetic::to_polar, a, [](number x, number) { return number{std::abs(x), std::arg(x)}; });
  check(arithmetic::intensity, a, [](number x, number) { return std::norm(x); });
  check_throws("frames, but must have 2",
               [&] { static_cast<void>(rig.compute(arithmetic::multiply, a, field{a.size, 2})); });
}
FOURIER_ON_EACH_EXECUTOR("complex arithmetic follows its formulas", check_arithmetic)

}  // namespace
}  // namespace testing
