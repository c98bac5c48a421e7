#include <complex>
#include <numeric>
#include <vector>

#include "aperture/core.hpp"
#include "tests/support/testing.hpp"

namespace testing {
namespace {

static_assert(!std::is_convertible_v<ap::host_view<float>, ap::device_view<float>>);
static_assert(!std::is_convertible_v<ap::host_view<const float>, ap::host_view<float>>);
static_assert(ap::image_of<ap::host_image<float>, const float, ap::host_memory>);
static_assert(!ap::image_of<const ap::host_image<float>, float, ap::host_memory>);
static_assert(!std::is_copy_constructible_v<ap::host_image<float>>);

TEST_CASE("a view follows its pitch and frame stride, and so do its parts") {
  std::vector<int> numbers(60);
  std::iota(numbers.begin(), numbers.end(), 0);
  const ap::host_view<int> view{numbers.data(), {4, 3}, 24, {.count = 2, .stride = 120}};
  CHECK(view(3, 2, 1) == 45);
  CHECK(view.frame(1)(0, 1) == 36);
  CHECK(view.crop({1, 1, 2, 2})(1, 1, 1) == 44);
  CHECK(view.rows(2, 1).size() == ap::extent{4, 1});
  CHECK(view.crop({4, 3, 0, 0}).empty());
}

TEST_CASE("a view takes other libraries' complex numbers without a copy") {
  struct pair {
    float x;
    float y;
  };
  std::vector<std::complex<double>> standard{{1, 2}, {3, 4}};
  const pair foreign[] = {{5, 6}};
  ap::make_host_view(standard.data(), {2, 1})(1, 0).im = 7;
  CHECK(standard[1] == std::complex<double>(3, 7));
  CHECK(ap::make_host_view(foreign, {1, 1})(0, 0) == ap::complex<float>{5, 6});
}

TEST_CASE("a bad view is refused, with its numbers") {
  float pixels[12] = {};
  using view = ap::host_view<float>;
  check_throws("-1 x 3 is negative", [&] { view(pixels, {-1, 3}); });
  check_throws("pitch of 12 bytes is less than a row's 16", [&] { view(pixels, {4, 3}, 12); });
  check_throws("multiples of 4 bytes", [&] { view(pixels, {2, 2}, 10); });
  check_throws("frame stride of 8", [&] { view(pixels, {2, 2}, 0, {2, 8}); });
  check_throws("too large", [&] { view(pixels, {INT64_MAX / 8, 3}); });
  check_throws("pointer is null", [] { view(static_cast<float*>(nullptr), {1, 1}); });
  check_throws("2 x 2 at (3, 0)", [&] { static_cast<void>(view(pixels, {4, 3}).crop({3, 0, 2, 2})); });
  check_throws("no frame 1", [&] { static_cast<void>(view(pixels, {4, 3}).frame(1)); });
}

TEST_CASE("an image that is moved from is empty") {
  ap::host_image<float> first({3, 2}, 2);
  const float* pixels = first.data();
  const ap::host_image<float> second = std::move(first);
  CHECK(second.data() == pixels);
  CHECK(second.bytes() == 48);
  CHECK(first.view().empty());  // NOLINT(bugprone-use-after-move): that is the promise under test
}

TEST_CASE("parallel_for does each item once, and passes an exception on") {
  std::vector<int> visits(1000);
  ap::detail::parallel_for(4, 1000,
                           [&](ap::index_t item, int /*worker*/) { ++visits[static_cast<std::size_t>(item)]; });
  CHECK(visits == std::vector<int>(1000, 1));
  check_throws("item 500", [] {
    ap::detail::parallel_for(4, 1000,
                             [](ap::index_t item, int /*worker*/) { ap::detail::require(item != 500, "item ", item); });
  });
  check_throws("threads is -1", [] { static_cast<void>(ap::cpu{.threads = -1}.thread_count()); });
}

TEST_CASE("the polynomial phasor is as good as the standard library's") {
  double worst_float = 0;
  double worst_double = 0;
  for (int step = -20000; step < 20000; ++step) {
    const float angle = 0.0173F * static_cast<float>(step);
    const auto want = std::polar(1., double{angle});
    const auto single = ap::detail::precise_phasor(angle);
    const auto twice = ap::detail::precise_phasor(double{angle});
    worst_float = std::max(worst_float, std::abs(std::complex<double>(single.re, single.im) - want));
    worst_double = std::max(worst_double, std::abs(std::complex<double>(twice.re, twice.im) - want));
  }
  CHECK(worst_float < 3e-7);
  CHECK(worst_double < 6e-16);
}

}  // namespace
}  // namespace testing
