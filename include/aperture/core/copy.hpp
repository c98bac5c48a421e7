// Copying and filling images.
#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "aperture/core/executor.hpp"
#include "aperture/core/image.hpp"
#include "aperture/core/view.hpp"

namespace aperture {
namespace detail {

/// Every executor can copy host memory; only a GPU can copy its own.
template <class Space, class Executor>
concept reachable_from = std::same_as<Space, host_memory> || std::same_as<Space, memory_space_of<Executor>>;

template <class T, class Space>
struct fill_pixel {
  image_view<T, Space> image;
  T value;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    for (index_t frame = 0; frame < image.frames(); ++frame) image(x, y, frame) = value;
  }
};

}  // namespace detail

/// Copies every frame, within or between host and device memory. With the GPU executor, call `wait` before reading
/// a copy on the host; a copy from or to pageable memory may also wait by itself.
/// Throws `argument_error` if the shapes differ or the images overlap.
template <executor Executor, image_like From, image_like To>
APERTURE_HIDDEN void copy(const Executor& where, const From& from, To&& to) {
  const auto source = as_view(from);
  const auto target = as_view(to);
  using source_space = typename decltype(source)::memory_space;
  using target_space = typename decltype(target)::memory_space;
  using element = typename decltype(source)::value_type;
  static_assert(std::same_as<element, typename decltype(target)::element_type>,
                "copy: the destination must be writable and have the source's pixel type");
  static_assert(detail::reachable_from<source_space, Executor> && detail::reachable_from<target_space, Executor>,
                "copy: device memory needs the gpu executor");

  detail::require_shape("copy: the destination", target, source.size(), source.frames());
  if constexpr (std::same_as<source_space, target_space>) {
    detail::require(!detail::may_overlap(source, target), "copy: the source and the destination overlap");
  }
  if (source.empty()) return;

  // Frames with no gap between them are one tall image.
  const auto is_tall = [](const auto& view) { return view.frame_stride() == view.pitch() * view.height(); };
  const index_t frames_at_once = is_tall(source) && is_tall(target) ? source.frames() : 1;
  for (index_t frame = 0; frame < source.frames(); frame += frames_at_once) {
    detail::backend<memory_space_of<Executor>>::copy(
        where, {source.row(0, frame), source.pitch(), target.row(0, frame), target.pitch(),
                source.width() * index_t{sizeof(element)}, source.height() * frames_at_once});
  }
}

/// A copy of `from` in the memory that `where` works on.
template <executor Executor, image_like From>
APERTURE_HIDDEN auto make_copy(const Executor& where, const From& from) {
  const auto source = as_view(from);
  auto result = make_image<typename decltype(source)::value_type>(where, source.size(), source.frames());
  aperture::copy(where, source, result);
  return result;
}

/// A copy of `from` in host memory, ready to read. Waits for the executor.
template <executor Executor, image_like From>
APERTURE_HIDDEN auto copy_to_host(const Executor& where, const From& from) {
  const auto source = as_view(from);
  host_image<typename decltype(source)::value_type> result(source.size(), source.frames());
  aperture::copy(where, source, result);
  where.wait();
  return result;
}

/// Sets every pixel of every frame.
template <executor Executor, image_like Image>
APERTURE_HIDDEN void fill(const Executor& where, Image&& image, const typename view_of<Image>::value_type& value) {
  using space = memory_space_of<Executor>;
  using element = typename view_of<Image>::value_type;
  static_assert(image_of<Image, element, space>, "fill: the image must be writable and in the executor's memory");
  const auto target = as_view(image);
  if constexpr (std::same_as<space, host_memory>) {
    // Whole rows, since a compiler does not vectorise a loop over pixels that holds a loop over frames.
    if (target.empty()) return;
    const auto fill_row = [target, value](index_t row) {
      std::fill_n(target.row(row % target.height(), row / target.height()), target.width(), value);
    };
    const index_t row_bytes = target.width() * index_t{sizeof(element)};
    detail::backend<space>::for_each_row(where, target.height() * target.frames(), row_bytes / 16, fill_row);
  } else {
    detail::backend<space>::for_each(where, target.size(), detail::fill_pixel<element, space>{target, value});
  }
}

namespace detail {

/// Host values as one row in the executor's memory. They are consumed before this returns.
template <executor Executor, class T>
APERTURE_HIDDEN auto make_table(const Executor& where, const std::vector<T>& values) {
  auto table = make_image<T>(where, {std::ssize(values), 1});
  backend<memory_space_of<Executor>>::upload(where, std::span<const T>(values), table.data());
  return table;
}

}  // namespace detail
}  // namespace aperture
