#include "aperture/sar.cuh"
#include "examples/sar_image/processor_on.hpp"

namespace sar_image {

template <ap::real T>
std::unique_ptr<processor<T>> make_gpu_processor() {
  return std::make_unique<processor_on<T, ap::gpu>>();
}

template std::unique_ptr<processor<float>> make_gpu_processor();
template std::unique_ptr<processor<double>> make_gpu_processor();

}  // namespace sar_image
