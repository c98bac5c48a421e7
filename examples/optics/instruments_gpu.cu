#include "aperture/optics.cuh"
#include "examples/optics/instruments_on.hpp"

namespace instruments {

template <class T>
bench<T> gpu_bench() {
  return {observe_on<T, ap::gpu>, refocus_on<T, ap::gpu>};
}

template bench<float> gpu_bench();
template bench<double> gpu_bench();

}  // namespace instruments
