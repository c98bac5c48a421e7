// What the stages decide on the host, which is the same for both executors.
#include "aperture/image.hpp"
#include "tests/image/oracle.hpp"
#include "tests/reference/filters.hpp"

namespace testing {
namespace {

namespace stage = ap::stage;
using u8 = std::uint8_t;

static_assert(std::same_as<stage::sobel_x<5>::result<ap::rgb8>, ap::pixel<std::int16_t, 3>>);
static_assert(std::same_as<stage::sobel_y<7>::result<u8>, float>);
static_assert(std::same_as<stage::laplacian<>::result<std::uint16_t>, float>);
static_assert(std::same_as<stage::sobel_magnitude<>::result<u8>, u8>);

struct stages_fixture {
  random_source random{12};
  picture input = random_picture(random, {70, 41}, {storage::u8});
  ap::host_image<u8> image{input.size};

  stages_fixture() { encode(input, image.data(), image.width(), storage::u8); }

  template <class Out, class Stages>
  picture applied(const Stages& stages) {
    ap::host_image<Out> output(image.size());
    ap::apply(ap::cpu{}, image, output, stages);
    return reference::decode(output.view());
  }
};

TEST_CASE_FIXTURE(stages_fixture, "a stage hands on its natural type, or the one that it is told to") {
  const picture smooth = gaussian(input, 3, 0, storage::f64, {});
  const auto stages = stage::as<float>(stage::gaussian<3>{}) | stage::laplacian<3>{};
  CHECK(largest_difference(applied<float>(stages), laplacian(smooth, 3, {})) == 0);
  const picture mixed = sobel(sobel(input, 3, 1, 0, {}), 3, 0, 1, {});
  CHECK(largest_difference(applied<std::int16_t>(stage::sobel_x{} | stage::sobel_y{}), mixed) == 0);
}

TEST_CASE_FIXTURE(stages_fixture, "a Gaussian may differ between the axes") {
  const picture want =
      correlate(input, std::vector{0.25, 0.5, 0.25}, std::vector{0.0625, 0.25, 0.375, 0.25, 0.0625}, {});
  CHECK(largest_difference(applied<float>(stage::gaussian_blur{.size = 3, .size_y = 5}), want) == 0);
  const picture rows_only = correlate(input, std::vector{0.25, 0.5, 0.25}, std::vector{1.}, {});
  CHECK(largest_difference(applied<float>(stage::gaussian_blur{.size = 3, .sigma_y = 0.01}), rows_only) == 0);
}

TEST_CASE_FIXTURE(stages_fixture, "a box of bytes is the rounded mean") {
  const picture mean = correlate(input, std::vector(15, 1. / 15), std::vector(7, 1. / 7), {});
  CHECK(largest_difference(applied<u8>(stage::box({15, 7})), stored_as(mean, storage::u8)) == 0);
}

TEST_CASE_FIXTURE(stages_fixture, "a wide box of bytes in a chain is the rounded mean, and its sums do not overflow") {
  const auto in_a_chain = [&](ap::extent size) { return applied<u8>(stage::box(size) | stage::convert<u8>{}); };
  for (const std::size_t side : {65U, 129U, 257U, 259U}) {
    const std::vector along(side, 1 / static_cast<double>(side));
    const std::vector across(3, 1. / 3);
    const ap::index_t length = std::ssize(along);
    CHECK(largest_difference(in_a_chain({length, 3}), stored_as(correlate(input, along, across, {}), storage::u8)) ==
          0);
    CHECK(largest_difference(in_a_chain({3, length}), stored_as(correlate(input, across, along, {}), storage::u8)) ==
          0);
  }
  ap::fill(ap::cpu{}, image, u8{255});
  for (const int side : {257, 258, 300})
    CHECK(largest_difference(in_a_chain({side, side}), reference::decode(image.view())) == 0);
}

}  // namespace
}  // namespace testing
