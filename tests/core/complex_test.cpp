#include "aperture/core/complex.hpp"

#include <complex>
#include <random>

#include "tests/support/testing.hpp"

// A program may have written operators of its own.
namespace own_operators {
template <class T>
int operator-(const ap::complex<T>& /*z*/);
template <class T>
int operator/(const ap::complex<T>& /*z*/, T /*x*/);
template <class T>
int operator+=(ap::complex<T>& /*a*/, const ap::complex<T>& /*b*/);
template <class T>
int abs(ap::complex<T> /*z*/);
static_assert(requires(ap::complex<float> z) { -z % (z / 2.F) % (z += z) % abs(z); });
}  // namespace own_operators

namespace {

TEST_CASE_TEMPLATE("complex arithmetic agrees with the standard library's", T, float, double) {
  using exact = std::complex<long double>;
  const auto exact_of = [](ap::complex<T> z) { return exact{z.re, z.im}; };
  const auto is_near = [&](ap::complex<T> got, exact want) {
    return std::abs(exact_of(got) - want) <= 4 * std::numeric_limits<T>::epsilon() * std::abs(want);
  };
  std::seed_seq seed{3};
  std::mt19937 random(seed);
  std::uniform_real_distribution<T> part(-1, 1);
  // The squares of the last two do not fit in `T`.
  for (const T scale : {T{1}, std::numeric_limits<T>::max() / 8, std::numeric_limits<T>::min() * 4096}) {
    for (int trial = 0; trial < 50; ++trial) {
      const ap::complex<T> a{part(random) * scale, part(random) * scale};
      const ap::complex<T> b{part(random) * scale, part(random) * scale};
      const T x = part(random) * scale;
      const exact real{x};
      CHECK((is_near(-a, -exact_of(a)) && is_near(2 * a, 2.L * exact_of(a))));
      CHECK((is_near(a + x, exact_of(a) + real) && is_near(x + a, exact_of(a) + real)));
      CHECK((is_near(a - x, exact_of(a) - real) && is_near(x - a, real - exact_of(a))));
      CHECK((is_near(a / x, exact_of(a) / real) && is_near(x / a, real / exact_of(a))));
      CHECK(is_near(a / b, exact_of(a) / exact_of(b)));
      CHECK((is_near({abs(a), 0}, std::abs(exact_of(a))) && is_near({arg(a), 0}, std::arg(exact_of(a)))));
    }
  }
  ap::complex<T> z{1, 2};
  (((z += {2, 2}) *= 2.) -= 1U) /= ap::complex<T>{0, 2};
  CHECK(z == ap::complex<T>{4, -2.5});
}

}  // namespace
