# The independent references, which the benchmarks check their results against too.
aperture_add(reference STATIC filters.cpp fourier.cpp interpolation.cpp picture.cpp sar.cpp)
