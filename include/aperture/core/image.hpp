// Images that own their pixels.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "aperture/core/cpu.hpp"
#include "aperture/core/executor.hpp"
#include "aperture/core/view.hpp"

namespace aperture {
namespace detail {

/// The bytes of `frames` images of `size`. Throws for a size that is negative or beyond any memory.
inline index_t image_bytes(extent size, index_t frames, index_t element_bytes) {
  require(size.width >= 0 && size.height >= 0, "image: the size ", size, " is negative");
  require(frames >= 0, "image: the frame count ", frames, " is negative");
  const double bytes = static_cast<double>(size.width) * static_cast<double>(size.height) *
                       static_cast<double>(frames) * static_cast<double>(element_bytes);
  require<memory_error>(bytes < 0x1p56, "out of memory: an image of ", size, " needs ", bytes, " bytes");
  return static_cast<index_t>(bytes) == 0 ? 0 : size.area() * frames * element_bytes;
}

}  // namespace detail

/// Move-only. Rows and frames follow each other with no gap, so `data()` is an ordinary array.
template <class T, class Space>
class image {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>, "pixels are plain, writable data");

 public:
  using value_type = T;
  using memory_space = Space;

  image() = default;

  /// The pixels are not initialised. Throws `memory_error` if they do not fit.
  template <executor Executor>
    requires std::same_as<memory_space_of<Executor>, Space>
  APERTURE_HIDDEN image(const Executor& /*where*/, extent size, index_t frames = 1) {
    const index_t bytes = detail::image_bytes(size, frames, sizeof(T));
    if (bytes > 0) pixels_.reset(static_cast<T*>(detail::backend<Space>::allocate(bytes)));
    view_ = {pixels_.get(), size, 0, {.count = frames}};
  }

  explicit image(extent size, index_t frames = 1)
    requires std::same_as<Space, host_memory>
      : image(cpu{}, size, frames) {}

  image(image&& other) noexcept : pixels_(std::move(other.pixels_)), view_(std::exchange(other.view_, {})) {}
  image& operator=(image&& other) noexcept {
    pixels_ = std::move(other.pixels_);
    view_ = std::exchange(other.view_, {});
    return *this;
  }

  [[nodiscard]] image_view<T, Space> view() { return view_; }
  [[nodiscard]] image_view<const T, Space> view() const { return view_; }
  [[nodiscard]] image_view<T, Space> crop(rectangle part) { return view_.crop(part); }
  [[nodiscard]] image_view<const T, Space> crop(rectangle part) const { return view_.crop(part); }

  [[nodiscard]] T* data() { return view_.data(); }
  [[nodiscard]] const T* data() const { return view_.data(); }
  [[nodiscard]] extent size() const { return view_.size(); }
  [[nodiscard]] index_t width() const { return view_.width(); }
  [[nodiscard]] index_t height() const { return view_.height(); }
  [[nodiscard]] index_t frames() const { return view_.frames(); }
  [[nodiscard]] index_t bytes() const { return view_.frames() * view_.frame_stride(); }

  T& operator()(index_t x, index_t y, index_t frame = 0)
    requires std::same_as<Space, host_memory>
  {
    return view_(x, y, frame);
  }
  const T& operator()(index_t x, index_t y, index_t frame = 0) const
    requires std::same_as<Space, host_memory>
  {
    return view_(x, y, frame);
  }

  friend image_view<T, Space> as_view(image& owner) { return owner.view(); }
  friend image_view<const T, Space> as_view(const image& owner) { return owner.view(); }

 private:
  struct releaser {
    void operator()(T* pixels) const noexcept { detail::backend<Space>::release(pixels); }
  };

  std::unique_ptr<T, releaser> pixels_;
  image_view<T, Space> view_;
};

template <class T>
using host_image = image<T, host_memory>;
template <class T>
using device_image = image<T, device_memory>;

/// An image in the memory that `where` works on.
template <class T, executor Executor>
APERTURE_HIDDEN image<T, memory_space_of<Executor>> make_image(const Executor& where, extent size, index_t frames = 1) {
  return {where, size, frames};
}

}  // namespace aperture
