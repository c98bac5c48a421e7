// Images that kernels read through the texture unit.
#pragma once

#include <cuda_runtime.h>

#include <bit>
#include <tuple>

#include "aperture/core/copy.hpp"
#include "aperture/core/gpu.cuh"

namespace aperture {

/// What a kernel needs to read a `texture<T>`. A read outside the image does not fault.
template <class T>
struct texture_ref {
  cudaTextureObject_t handle;
  cudaTextureObject_t filtering_handle;  // where `can_filter`

  static constexpr bool can_filter = pixel_type<T> && channel_count<T> != 3 && sizeof(channel_of<T>) <= 4;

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

  /// The texture unit's linear interpolation, with weights of 8 bits. Pixels' centres are at whole coordinates.
  __device__ with_channel<T, float> operator()(float x, float y) const
    requires can_filter
  {
    using floats = std::tuple_element_t<channel_count<T> / 2, std::tuple<float, float2, float4>>;
    auto value = detail::bits_as<with_channel<T, float>>(tex2D<floats>(filtering_handle, x + 0.5F, y + 0.5F));
    if constexpr (std::integral<channel_of<T>>) {  // Integers come back as a share of their type's highest value.
      for (int i = 0; i < channel_count<T>; ++i) channel_at(value, i) *= detail::highest_of<channel_of<T>>;
    }
    return value;
  }
};

/// Owns pixels with the base and the pitch that the texture unit needs, and the texture objects over them. Calls take
/// it as they take an image. Destroying it waits for the device.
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
    handle_ = make_object(cudaCreateChannelDesc<typename texture_ref<T>::texel>(), size.width * texels, false);
    if constexpr (texture_ref<T>::can_filter) {
      using channel = channel_of<T>;
      const auto bits = [](int which) { return which < channel_count<T> ? 8 * static_cast<int>(sizeof(channel)) : 0; };
      const auto whole = std::is_signed_v<channel> ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
      const auto kind = std::integral<channel> ? whole : cudaChannelFormatKindFloat;
      filtering_handle_ = make_object({bits(0), bits(1), bits(2), bits(3), kind}, size.width, true);
    }
  }

  [[nodiscard]] device_view<T> view() { return view_; }
  [[nodiscard]] device_view<const T> view() const { return view_; }
  [[nodiscard]] extent size() const { return view_.size(); }
  [[nodiscard]] index_t bytes() const { return storage_.bytes(); }
  [[nodiscard]] texture_ref<T> ref() const { return {handle_.get(), filtering_handle_.get()}; }

  friend device_view<T> as_view(texture& owner) { return owner.view_; }
  friend device_view<const T> as_view(const texture& owner) { return owner.view_; }

 private:
  using object = detail::device_handle<cudaTextureObject_t, cudaDestroyTextureObject>;

  [[nodiscard]] object make_object(const cudaChannelFormatDesc& format, index_t width, bool filters) const {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {view_.data(), format, static_cast<std::size_t>(width),
                            static_cast<std::size_t>(view_.height()), static_cast<std::size_t>(view_.pitch())};
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    if (filters) sampling.filterMode = cudaFilterModeLinear;
    if (filters && format.f != cudaChannelFormatKindFloat) sampling.readMode = cudaReadModeNormalizedFloat;
    const int device = detail::current_device();
    cudaTextureObject_t handle = 0;
    detail::check(cudaCreateTextureObject(&handle, &resource, &sampling, nullptr), "create a texture");
    return {handle, device};
  }

  device_image<T> storage_;
  device_view<T> view_;
  object handle_;
  object filtering_handle_;
};

}  // namespace aperture
