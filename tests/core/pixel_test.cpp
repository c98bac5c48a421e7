#include <cmath>

#include "aperture/core/detail/math.hpp"
#include "tests/reference/picture.hpp"
#include "tests/support/testing.hpp"

namespace testing {
namespace {

using reference::storage;

TEST_CASE("every half converts exactly, and every number near one rounds to the nearest") {
  int wrong = 0;
  for (int bits = 0; bits < 65536; ++bits) {
    const auto one = ap::detail::bits_as<ap::half>(static_cast<std::uint16_t>(bits));
    const double exact = reference::decode(&one, 2, {1, 1}, {storage::f16})(0, 0);
    if (std::isnan(exact)) {
      wrong += std::isnan(float{ap::half(float{one})}) ? 0 : 1;
      continue;
    }
    wrong += float{one} == exact && ap::half(float{one}).bits == bits ? 0 : 1;
    const double tie = exact + std::ldexp(1, std::max(bits >> 10 & 31, 1) - 26);
    for (const double near : {tie, tie * (1 + 1e-15), tie * (1 - 1e-15), tie * (1 + 1e-4)}) {
      wrong += float{ap::saturate_cast<ap::half>(near)} == stored_as(near, storage::f16) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("saturate_cast rounds to even and clamps") {
  for (const double x : std::initializer_list<double>{-1e30, -32768.5, -2.5, -0.5, 0.5, 1.5, 255.5, 32767.5, 65534.5,
                                                      1e30, INFINITY, NAN}) {
    CHECK(ap::saturate_cast<std::uint8_t>(x) == stored_as(x, storage::u8));
    CHECK(ap::saturate_cast<std::uint16_t>(static_cast<float>(x)) == stored_as(x, storage::u16));
    CHECK(ap::saturate_cast<std::int16_t>(static_cast<float>(x)) == stored_as(x, storage::i16));
  }
  CHECK(ap::saturate_cast<std::int16_t>(std::uint16_t{40000}) == 32767);
  CHECK(ap::saturate_cast<std::int16_t>(4000000000U) == 32767);
  CHECK(ap::saturate_cast<ap::rgb8>(ap::pixel<int, 3>{-5, 7, 256}) == ap::rgb8{0, 7, 255});
}

TEST_CASE("buffers of channels and of CUDA's vectors are viewed as pixels") {
  struct triple {
    std::uint8_t x, y, z;
  };
  const triple vectors[] = {{1, 2, 3}, {4, 5, 6}};
  CHECK(ap::make_host_view(vectors, {2, 1})(1, 0) == ap::rgb8{4, 5, 6});
  const std::uint8_t bytes[] = {1, 2, 3, 4, 5, 6};
  CHECK(ap::host_view<const ap::rgb8>{bytes, {1, 2}}(0, 1) == ap::rgb8{4, 5, 6});
  static_assert(!std::constructible_from<ap::host_view<ap::rgb8>, const std::uint8_t*, ap::extent>);
  static_assert(!std::constructible_from<ap::host_view<ap::rgba8>, triple*, ap::extent>);
}

TEST_CASE("a divisor is exact under 2^31") {
  int wrong = 0;
  for (const std::uint32_t by : {1U, 2U, 3U, 7U, 641U, 65536U, 70000U, 1073741825U, 2147483647U}) {
    for (std::uint32_t number = INT32_MAX; number > 0; number -= number / 100 + 1) {
      for (const std::uint32_t near : {number, number / by * by, std::max(number / by * by, 1U) - 1}) {
        wrong += ap::detail::divisor(by).quotient_of(near) == near / by ? 0 : 1;
      }
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace testing
