find_package(benchmark REQUIRED)
set(kind EXECUTABLE)
if(APERTURE_CHECK_ONLY)
  set(APERTURE_LINKS_CUDA OFF)
  set(kind OBJECT)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsyntax-only>)
endif()

aperture_add(aperture_benchmarks ${kind}
  fourier/fourier_gpu.cu fourier/fourier_cpu.cpp fourier/workloads.cpp
  image/filters_gpu.cu image/filters_cpu.cpp image/filter_workloads.cpp
  image/resampling_gpu.cu image/resampling_cpu.cpp image/resampling_workloads.cpp image/workloads.cpp
  sar/backprojection_gpu.cu sar/backprojection_cpu.cpp sar/scenes.cpp
  support/main.cpp support/suite.cpp)
target_link_libraries(aperture_benchmarks PRIVATE benchmark::benchmark program_support reference)

# The peers are optional. NPP is part of a full CUDA Toolkit.
set(has_npp OFF)
if(APERTURE_LINKS_CUDA AND TARGET CUDA::nppif AND TARGET CUDA::nppig AND TARGET CUDA::nppicc)
  set(has_npp ON)
  target_sources(aperture_benchmarks PRIVATE image/npp_peer.cu)
  target_link_libraries(aperture_benchmarks PRIVATE CUDA::nppif CUDA::nppig CUDA::nppicc)
elseif(APERTURE_LINKS_CUDA)
  message(STATUS "aperture: NPP was not found, so it will not be timed")
endif()
if(TARGET opencv)
  target_sources(aperture_benchmarks PRIVATE image/opencv_peer.cpp)
  target_link_libraries(aperture_benchmarks PRIVATE opencv)
endif()
target_compile_definitions(aperture_benchmarks PRIVATE APERTURE_HAS_NPP=$<BOOL:${has_npp}>)
