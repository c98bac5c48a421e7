#include "aperture/sar.hpp"
#include "examples/sar_image/processor.hpp"

namespace sar_image {

template <aperture::real T>
processor<T> processor<T>::on_cpu() {
  return {[](const auto&... job) { return aperture::sar::form_tiles<T>(aperture::cpu{}, job...); },
          [](const auto&... job) { return aperture::sar::autofocus<T>(aperture::cpu{}, job...); }};
}

template processor<float> processor<float>::on_cpu();
template processor<double> processor<double>::on_cpu();

}  // namespace sar_image
