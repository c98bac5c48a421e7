// Images that kernels read through the texture unit.
#pragma once

#include <cuda_runtime.h>

#include <bit>
#include <memory>
#include <tuple>

#include "aperture/core/copy.hpp"
#include "aperture/core/gpu.cuh"

namespace aperture {

/// What a kernel needs to read a `texture<T>`. A read outside the image does not fault.
template <class T>
struct texture_ref {
  cudaTextureObject_t handle;

  // Textures have no `double` format, so pixels travel as their bits. They have no format of three channels or of 32
  // bytes either, so each channel of such a pixel is a texel.
  static constexpr bool whole = sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0;
  static constexpr int texels = whole ? 1 : channel_count<T>;
  using texel = std::tuple_element_t<std::bit_width(sizeof(T) / texels) - 1,
                                     std::tuple<std::uint8_t, std::uint16_t, int, int2, int4>>;
  static_assert(sizeof(texel) * texels == sizeof(T), "a texture's element is a pixel, or has 1, 2, 4, 8 or 16 bytes");

  __device__ T operator()(int x, int y) const {
    texel parts[texels];
    for (int part = 0; part < texels; ++part) {
      parts[part] = tex2D<texel>(handle, static_cast<float>(x * texels + part), static_cast<float>(y));
    }
    return detail::bits_as<T>(parts);
  }
};

/// Owns pixels with the base and the pitch that the texture unit needs, and the texture object over them. Calls take
/// it as they take an image. It must outlive the kernels that read it.
template <class T>
class texture {
 public:
  /// Throws `argument_error` if the size is empty or beyond the device's limit for a texture.
  template <class Tuning>
  texture(const tuned_gpu<Tuning>& where, extent size) {
    using detail::device_attribute;
    constexpr int texels = texture_ref<T>::texels;
    const extent limit{device_attribute(cudaDevAttrMaxTexture2DLinearWidth) / texels,
                       device_attribute(cudaDevAttrMaxTexture2DLinearHeight)};
    detail::require(size.width > 0 && size.height > 0 && size.width <= limit.width && size.height <= limit.height,
                    "texture: the size ", size, " is not between 1 x 1 and ", limit);
    const index_t row_multiple = device_attribute(cudaDevAttrTexturePitchAlignment) / index_t{sizeof(T) / texels};
    storage_ = {where, {detail::round_up(size.width, row_multiple), size.height}};
    view_ = storage_.crop({0, 0, size.width, size.height});

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {view_.data(), cudaCreateChannelDesc<typename texture_ref<T>::texel>(),
                            static_cast<std::size_t>(size.width * texels), static_cast<std::size_t>(size.height),
                            static_cast<std::size_t>(view_.pitch())};
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    auto handle = std::make_unique<cudaTextureObject_t>();
    detail::check(cudaCreateTextureObject(handle.get(), &resource, &sampling, nullptr), "create a texture");
    handle_.reset(handle.release());
  }

  [[nodiscard]] device_view<T> view() { return view_; }
  [[nodiscard]] extent size() const { return view_.size(); }
  [[nodiscard]] index_t bytes() const { return storage_.bytes(); }
  [[nodiscard]] texture_ref<T> ref() const { return {*handle_}; }

  friend device_view<T> as_view(texture& owner) { return owner.view_; }
  friend device_view<const T> as_view(const texture& owner) { return owner.view_; }

 private:
  struct destroyer {
    void operator()(const cudaTextureObject_t* handle) const noexcept {
      cudaDestroyTextureObject(*handle);
      delete handle;
    }
  };

  device_image<T> storage_;
  device_view<T> view_;
  std::unique_ptr<cudaTextureObject_t, destroyer> handle_;
};

}  // namespace aperture
