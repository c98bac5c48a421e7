#include "aperture/sar.hpp"
#include "examples/sar_image/processor_on.hpp"

namespace sar_image {

template <>
struct executor_for<ap::host_memory> {
  using type = ap::cpu;
};

template struct work_in<float, ap::host_memory>;
template struct work_in<double, ap::host_memory>;

}  // namespace sar_image
