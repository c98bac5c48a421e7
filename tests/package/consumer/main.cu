#include <aperture/image.cuh>
#include <aperture/sar.cuh>

#include "work.hpp"

int main() {
  if (ap::why_no_gpu()) {
    std::cout << "no GPU\n";
  } else {
    form_and_filter(ap::gpu{});
  }
}
