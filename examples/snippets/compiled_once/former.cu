#include "former.cuh"

template class aperture::sar::image_former<float, aperture::gpu>;
