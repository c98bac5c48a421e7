#include "aperture/optics.hpp"
#include "examples/optics/instruments_on.hpp"

namespace instruments {

template <class T>
bench<T> cpu_bench() {
  return {observe_on<T, ap::cpu>, refocus_on<T, ap::cpu>};
}

template bench<float> cpu_bench();
template bench<double> cpu_bench();

}  // namespace instruments
