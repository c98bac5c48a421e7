#include "aperture/sar.cuh"
#include "examples/sar_image/processor_on.hpp"

namespace sar_image {

template <ap::real T>
std::unique_ptr<processor<T>> make_gpu_processor(const strip& part, const ap::sar::compression_options& options,
                                                 const ap::sar::streaming_options& streaming) {
  return std::make_unique<processor_on<T, ap::gpu>>(part, options, streaming);
}

template std::unique_ptr<processor<float>> make_gpu_processor(const strip&, const ap::sar::compression_options&,
                                                              const ap::sar::streaming_options&);
template std::unique_ptr<processor<double>> make_gpu_processor(const strip&, const ap::sar::compression_options&,
                                                               const ap::sar::streaming_options&);

}  // namespace sar_image
