// Views of an mdspan: `std::mdspan`, `cuda::std::mdspan` or Kokkos's. It is known by its members, so none of their
// headers is needed.
#pragma once

#include "aperture/core/view.hpp"

namespace aperture {
namespace detail {

template <class Span>
concept mdspan_like = std::is_pointer_v<typename Span::data_handle_type> && (Span::rank() == 2 || Span::rank() == 3);

template <class Space, mdspan_like Span>
image_view<native_element_t<typename Span::element_type>, Space> view_of_mdspan(const Span& span) {
  constexpr auto columns = Span::rank() - 1;
  const auto count = [&](auto axis) { return static_cast<index_t>(span.extent(axis)); };
  // A view takes a stride of 0 for "no gap", which is right only where there is no second row or frame.
  const auto bytes = [&](auto axis) {
    const auto stride = count(axis) > 1 ? static_cast<index_t>(span.stride(axis)) : 0;
    require(stride > 0 || count(axis) <= 1 || span.size() == 0, "view: axis ", axis,
            " of the mdspan has a stride of 0");
    return stride * index_t{sizeof(typename Span::element_type)};
  };
  require(count(columns) <= 1 || span.stride(columns) == 1, "view: the mdspan's last axis has a stride of ",
          span.stride(columns), ", but a row's pixels must be neighbours");
  frame_stack frames;
  if constexpr (Span::rank() == 3) frames = {count(columns - 2), bytes(columns - 2)};
  return {span.data_handle(), {count(columns), count(columns - 1)}, bytes(columns - 1), frames};
}

}  // namespace detail

/// The axes are rows x columns, or frames x rows x columns. Throws `argument_error` unless the last has a stride of 1.
template <detail::mdspan_like Span>
auto make_host_view(const Span& span) {
  return detail::view_of_mdspan<host_memory>(span);
}

/// The same for device memory.
template <detail::mdspan_like Span>
auto make_device_view(const Span& span) {
  return detail::view_of_mdspan<device_memory>(span);
}

}  // namespace aperture
