// Each file that forms an image includes this. The kernels are then compiled only in former.cu.
#pragma once

#include <aperture/sar.cuh>

extern template class aperture::sar::image_former<float, aperture::gpu>;
