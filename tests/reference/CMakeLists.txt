# The independent references, which the benchmarks check their results against too.
aperture_add(reference STATIC sar.cpp)
