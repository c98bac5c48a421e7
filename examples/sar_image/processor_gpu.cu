#include "aperture/sar.cuh"
#include "examples/sar_image/processor_on.hpp"

namespace sar_image {

template <>
struct executor_for<ap::device_memory> {
  using type = ap::gpu;
};

template struct work_in<float, ap::device_memory>;
template struct work_in<double, ap::device_memory>;

}  // namespace sar_image
