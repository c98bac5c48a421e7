// Pictures into an executor's memory as any pixel type, and back. A complex pixel is two channels.
#pragma once

#include "aperture/core/copy.hpp"
#include "aperture/image/detail/complex_parts.hpp"
#include "tests/image/erased.hpp"

namespace testing {

template <class Executor>
struct pictures_on {
  Executor where;

  explicit pictures_on(const Executor& executor) : where(executor) {}

  template <class Pixel>
  [[nodiscard]] auto put(const std::vector<picture>& frames) const {
    ap::host_image<Pixel> image(frames.front().size, std::ssize(frames));
    for (int frame = 0; const picture& one : frames)
      encode(one, &image(0, 0, frame++), image.view().pitch(),
             reference::format_of<ap::detail::parts_of<Pixel>>().type);
    auto copied = ap::make_copy(where, image);
    where.wait();
    return copied;
  }

  template <class Pixel>
  [[nodiscard]] auto put(const picture& only) const {
    return put<Pixel>(std::vector{only});
  }

  template <class Image>
  [[nodiscard]] picture get(const Image& image, int frame = 0) const {
    const auto copied = ap::copy_to_host(where, image.view().frame(frame));
    return reference::decode(as_view(ap::detail::as_parts(copied)));
  }
};

}  // namespace testing
