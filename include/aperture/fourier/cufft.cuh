// Fourier transforms on the GPU, through cuFFT. Link `aperture::cufft`.
#pragma once

#include <cufft.h>

#include "aperture/core/gpu.cuh"
#include "aperture/fourier/fft.hpp"

namespace aperture::detail {

template <class... Parts>
void check_cufft(cufftResult status, const Parts&... action) {
  if (status == CUFFT_SUCCESS) return;
  cudaGetLastError();
  if (status == CUFFT_ALLOC_FAILED) throw_parts<memory_error>({"out of memory: cuFFT cannot ", action...});
  throw_parts<device_error>({"cuFFT cannot ", action..., ": status ", static_cast<int>(status)});
}

template <real T>
struct cufft_api;

template <>
struct cufft_api<float> {
  using element = cufftComplex;
  static constexpr cufftType complex_type = CUFFT_C2C, from_real_type = CUFFT_R2C, to_real_type = CUFFT_C2R;
  static constexpr auto transform = cufftExecC2C;
  static constexpr auto from_real = cufftExecR2C;
  static constexpr auto to_real = cufftExecC2R;
};

template <>
struct cufft_api<double> {
  using element = cufftDoubleComplex;
  static constexpr cufftType complex_type = CUFFT_Z2Z, from_real_type = CUFFT_D2Z, to_real_type = CUFFT_Z2D;
  static constexpr auto transform = cufftExecZ2Z;
  static constexpr auto from_real = cufftExecD2Z;
  static constexpr auto to_real = cufftExecZ2D;
};

template <real T>
struct scale_element {
  complex<T>* values;
  T scale;

  APERTURE_INLINE void operator()(index_t which, index_t /*y*/) const {
    store_aligned(values + which, read_aligned(values + which) * scale);
  }
};

/// The work area is the library's own allocation, so that running out of memory is reported as that, and the two
/// directions of a real plan share one.
template <real T>
class fft_backend<T, device_memory> {
  using api = cufft_api<T>;

 public:
  fft_backend(stream_ref where, const fft_shape& shape)
      : where_{where.stream}, elements_(shape.size.area() * shape.frames) {
    std::size_t bytes = 0;
    forward_ = make_plan(shape, shape.is_real ? api::from_real_type : api::complex_type, bytes);
    if (shape.is_real) inverse_ = make_plan(shape, api::to_real_type, bytes);
    work_ = {where_, {static_cast<index_t>(bytes), 1}};
    for (const owned_plan* plan : {&forward_, &inverse_}) {
      if (*plan && bytes > 0) check_cufft(cufftSetWorkArea(plan->get(), work_.data()), "use a work area");
    }
  }

  APERTURE_HIDDEN void transform(const complex<T>* input, complex<T>* output, fft_direction direction, T scale) const {
    check_cufft(api::transform(forward_.get(), cast(input), cast(output), static_cast<int>(direction)),
                "run a transform");
    if (scale != 1) backend<device_memory>::for_each(where_, {elements_, 1}, scale_element<T>{output, scale});
  }
  void from_real(const T* input, complex<T>* output) const {
    check_cufft(api::from_real(forward_.get(), const_cast<T*>(input), cast(output)), "run a transform");
  }
  void to_real(complex<T>* input, T* output) const {
    check_cufft(api::to_real(inverse_.get(), cast(input), output), "run a transform");
  }

  [[nodiscard]] index_t bytes() const { return work_.bytes(); }

 private:
  using owned_plan = device_handle<cufftHandle, cufftDestroy>;

  /// cuFFT's declarations have no `const`.
  static auto* cast(const complex<T>* values) {
    return reinterpret_cast<typename api::element*>(const_cast<complex<T>*>(values));
  }

  [[nodiscard]] owned_plan make_plan(const fft_shape& shape, cufftType type, std::size_t& most_bytes) const {
    const int device = current_device();
    cufftHandle handle = 0;
    check_cufft(cufftCreate(&handle), "create a plan");
    owned_plan plan(handle, device);
    check_cufft(cufftSetAutoAllocation(handle, 0), "set up a plan");
    long long lengths[] = {shape.size.height, shape.size.width};
    std::size_t bytes = 0;
    check_cufft(
        cufftMakePlanMany64(handle, shape.columns ? 2 : 1, shape.columns ? lengths : lengths + 1, nullptr, 1, 0,
                            nullptr, 1, 0, type, shape.frames * (shape.columns ? 1 : shape.size.height), &bytes),
        "plan the transforms of ", shape.size);
    check_cufft(cufftSetStream(handle, where_.stream), "use the stream");
    most_bytes = std::max(most_bytes, bytes);
    return plan;
  }

  gpu where_;
  index_t elements_;
  owned_plan forward_;
  owned_plan inverse_;
  device_image<std::byte> work_;
};

}  // namespace aperture::detail
