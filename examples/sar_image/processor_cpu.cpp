#include "aperture/sar.hpp"
#include "examples/sar_image/processor_on.hpp"

namespace sar_image {

template <ap::real T>
std::unique_ptr<processor<T>> make_cpu_processor(const strip& part, const ap::sar::compression_options& options,
                                                 const ap::sar::streaming_options& streaming) {
  return std::make_unique<processor_on<T, ap::cpu>>(part, options, streaming);
}

template std::unique_ptr<processor<float>> make_cpu_processor(const strip&, const ap::sar::compression_options&,
                                                              const ap::sar::streaming_options&);
template std::unique_ptr<processor<double>> make_cpu_processor(const strip&, const ap::sar::compression_options&,
                                                               const ap::sar::streaming_options&);

}  // namespace sar_image
