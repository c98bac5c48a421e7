// Built twice, under two names, after a header that includes the whole library. Both copies use the same kernel.
#include <aperture/image.cuh>

#if !defined(UNIT)
#define UNIT unit
#endif

/// 36 from a GPU, or -1 if there is none.
extern "C" float UNIT() {  // NOLINT(readability-identifier-naming): a macro gives the name
  namespace ap = aperture;
  if (ap::why_no_gpu()) return -1;
  const float pixels[] = {0, 0, 9, 9};
  auto image = ap::make_copy(ap::gpu{}, ap::make_host_view(pixels, {4, 1}));
  ap::sobel_x(ap::gpu{}, image, image);
  return ap::copy_to_host(ap::gpu{}, image)(1, 0);
}
