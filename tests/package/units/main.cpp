// Built after a header that includes all of the library that needs no CUDA.
#include <aperture/image.hpp>
#include <iostream>

extern "C" float first();
extern "C" float second();

int main() {
  float pixels[] = {0, 0, 9, 9};
  const auto image = aperture::make_host_view(pixels, {4, 1});
  aperture::sobel_x(aperture::cpu{}, image, image);
  std::cout << pixels[1] << ' ' << first() << ' ' << second() << '\n';
}
