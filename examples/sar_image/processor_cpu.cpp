#include "aperture/sar.hpp"
#include "examples/sar_image/processor_on.hpp"

namespace sar_image {

template <ap::real T>
std::unique_ptr<processor<T>> make_cpu_processor() {
  return std::make_unique<processor_on<T, ap::cpu>>();
}

template std::unique_ptr<processor<float>> make_cpu_processor();
template std::unique_ptr<processor<double>> make_cpu_processor();

}  // namespace sar_image
