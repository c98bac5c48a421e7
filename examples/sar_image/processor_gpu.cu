#include "aperture/sar.cuh"
#include "examples/sar_image/processor.hpp"

namespace sar_image {

template <aperture::real T>
processor<T> processor<T>::on_gpu() {
  return {[](const auto&... job) { return aperture::sar::form_tiles<T>(aperture::gpu{}, job...); },
          [](const auto&... job) { return aperture::sar::autofocus<T>(aperture::gpu{}, job...); }};
}

template processor<float> processor<float>::on_gpu();
template processor<double> processor<double>::on_gpu();

}  // namespace sar_image
