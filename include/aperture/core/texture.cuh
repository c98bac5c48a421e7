// Images that kernels read through the texture unit.
#pragma once

#include <cuda_runtime.h>

#include <memory>

#include "aperture/core/copy.hpp"
#include "aperture/core/gpu.cuh"

namespace aperture {

/// What a kernel needs to read a `texture<T>`. Coordinates outside the image are clamped.
template <class T>
struct texture_ref {
  cudaTextureObject_t handle;

  // Textures have no `double` format, so pixels travel as their bits.
  using texel = std::conditional_t<sizeof(T) == 4, int, std::conditional_t<sizeof(T) == 8, int2, int4>>;
  static_assert(sizeof(texel) == sizeof(T), "a texture's pixels are 4, 8 or 16 bytes");

  __device__ T operator()(int x, int y) const {
    return detail::bits_as<T>(tex2D<texel>(handle, static_cast<float>(x), static_cast<float>(y)));
  }
};

/// Owns pixels with the base and the pitch that the texture unit needs, and the texture object over them. Fill it
/// through `view()`. It must outlive the kernels that read it.
template <class T>
class texture {
 public:
  /// Throws `argument_error` if the size is empty or beyond the device's limit for a texture.
  template <class Tuning>
  texture(const tuned_gpu<Tuning>& where, extent size) {
    using detail::device_attribute;
    const extent limit{device_attribute(cudaDevAttrMaxTexture2DLinearWidth),
                       device_attribute(cudaDevAttrMaxTexture2DLinearHeight)};
    detail::require(size.width > 0 && size.height > 0 && size.width <= limit.width && size.height <= limit.height,
                    "texture: the size ", size, " is not between 1 x 1 and ", limit);
    const index_t row_multiple = device_attribute(cudaDevAttrTexturePitchAlignment) / index_t{sizeof(T)};
    storage_ = {where, {detail::round_up(size.width, row_multiple), size.height}};
    view_ = storage_.crop({0, 0, size.width, size.height});

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {view_.data(), cudaCreateChannelDesc<typename texture_ref<T>::texel>(),
                            static_cast<std::size_t>(size.width), static_cast<std::size_t>(size.height),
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
