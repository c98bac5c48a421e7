// Fourier transforms on the GPU, through cuFFT. Link `aperture::cufft`.
#pragma once

#include <cufft.h>

#include <memory>

#include "aperture/core/gpu.cuh"
#include "aperture/fourier/fft.hpp"

namespace aperture::detail {

template <class... Parts>
void check_cufft(cufftResult status, const Parts&... action) {
  if (status == CUFFT_SUCCESS) return;
  cudaGetLastError();
  require<memory_error>(status != CUFFT_ALLOC_FAILED, "out of memory: cuFFT cannot ", action...);
  throw device_error(message("cuFFT cannot ", action..., ": status ", static_cast<int>(status)));
}

template <real T>
class fft_backend<T, device_memory> {
 public:
  fft_backend(stream_ref where, extent size, fft_direction direction) : direction_(static_cast<int>(direction)) {
    auto handle = std::make_unique<cufftHandle>();
    check_cufft(cufftCreate(handle.get()), "create a plan");
    plan_.reset(handle.release());
    long long length = size.width;
    check_cufft(cufftMakePlanMany64(*plan_, 1, &length, nullptr, 1, length, nullptr, 1, length,
                                    std::same_as<T, float> ? CUFFT_C2C : CUFFT_Z2Z, size.height, &work_bytes_),
                "plan the rows of ", size);
    check_cufft(cufftSetStream(*plan_, where.stream), "use the stream");
  }

  void transform(complex<T>* rows) const {
    if constexpr (std::same_as<T, float>) {
      auto* data = reinterpret_cast<cufftComplex*>(rows);
      check_cufft(cufftExecC2C(*plan_, data, data, direction_), "run a transform");
    } else {
      auto* data = reinterpret_cast<cufftDoubleComplex*>(rows);
      check_cufft(cufftExecZ2Z(*plan_, data, data, direction_), "run a transform");
    }
  }

  [[nodiscard]] index_t bytes() const { return static_cast<index_t>(work_bytes_); }

 private:
  struct destroyer {
    void operator()(const cufftHandle* plan) const noexcept {
      cufftDestroy(*plan);
      delete plan;
    }
  };

  std::unique_ptr<cufftHandle, destroyer> plan_;
  std::size_t work_bytes_ = 0;
  int direction_;
};

}  // namespace aperture::detail
