#include <complex>

#include "aperture/core.hpp"
#include "tests/support/testing.hpp"

namespace testing {
namespace {

/// The members of `std::mdspan` that matter, with a layout of strides. The snippets use a real one.
template <std::size_t Rank>
struct strided {
  using element_type = std::complex<float>;
  using data_handle_type = element_type*;

  element_type* first;
  std::array<std::size_t, Rank> extents;
  std::array<std::size_t, Rank> strides;

  static constexpr std::size_t rank() { return Rank; }
  [[nodiscard]] element_type* data_handle() const { return first; }
  [[nodiscard]] std::size_t extent(std::size_t axis) const { return extents[axis]; }
  [[nodiscard]] std::size_t stride(std::size_t axis) const { return strides[axis]; }
  [[nodiscard]] std::size_t size() const { return extents[0] * extents[1]; }
};

TEST_CASE("an mdspan is viewed with its strides, unless a row's pixels are not neighbours") {
  std::vector<std::complex<float>> values(100);
  values[2 * 30 + 7 + 4] = {3, 4};
  const ap::host_view<ap::complex<float>> stack = ap::make_host_view(strided<3>{values.data(), {3, 2, 5}, {30, 7, 1}});
  CHECK((stack.size() == ap::extent{5, 2} && stack.frames() == 3 && stack(4, 1, 2) == ap::complex<float>{3, 4}));
  CHECK(ap::make_host_view(strided<2>{values.data(), {1, 5}, {1, 1}}).pitch() == 40);
  check_throws("last axis has a stride of 2", [&] { ap::make_host_view(strided<2>{values.data(), {2, 5}, {1, 2}}); });
  check_throws("axis 0 of the mdspan has a stride of 0",
               [&] { ap::make_host_view(strided<2>{values.data(), {2, 5}, {0, 1}}); });
}

}  // namespace
}  // namespace testing
