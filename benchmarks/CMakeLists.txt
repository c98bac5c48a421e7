find_package(benchmark REQUIRED)
add_compile_definitions(APERTURE_HAS_OPENCV=$<TARGET_EXISTS:opencv>)
link_libraries(aperture::sar)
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
  image/network_input.cpp image/statistics_gpu.cu
  sar/backprojection_gpu.cu sar/backprojection_cpu.cpp sar/scenes.cpp
  study/image_rows.cu study/sar_rows.cu study/study.cu study/textbook_cpu.cpp study/textbook_gpu.cu
  study/workloads.cpp
  support/main.cpp support/suite.cpp)
target_link_libraries(aperture_benchmarks PRIVATE benchmark::benchmark program_support reference)

# Each algorithm of the study is compiled once for each of its types, so that they build side by side.
set(APERTURE_STUDY sweeps CACHE STRING "How much of the optimisation study to build: defaults, ladders or sweeps")
set(depths defaults ladders sweeps)
list(FIND depths "${APERTURE_STUDY}" depth)
if(depth EQUAL -1)
  message(FATAL_ERROR "APERTURE_STUDY is '${APERTURE_STUDY}', but must be defaults, ladders or sweeps")
endif()
# Without the sweeps there are only the types that have a ladder: the first, and any that are named after the last.
function(aperture_study algorithm last_type)
  if(APERTURE_HAS_CUDA AND APERTURE_CHECK_ONLY)
    aperture_add_ptx(study_${algorithm} study/${algorithm}.cu)
  elseif(APERTURE_HAS_CUDA)
    foreach(type RANGE ${last_type})
      if(NOT (APERTURE_STUDY STREQUAL sweeps OR type EQUAL 0 OR type IN_LIST ARGN))
        continue()
      endif()
      set(part study_${algorithm}_${type})
      aperture_add(${part} OBJECT study/${algorithm}.cu)
      target_compile_definitions(${part} PRIVATE APERTURE_STUDY_TYPE=${type} APERTURE_STUDY_DEPTH=${depth})
      target_compile_options(${part} PRIVATE -Xcompiler=-ffunction-sections)  # for the test of the machine code
      target_link_libraries(${part} PRIVATE benchmark::benchmark)
      target_link_libraries(aperture_benchmarks PRIVATE ${part})
    endforeach()
  endif()
endfunction()
aperture_study(backprojections 1)
aperture_study(resizes 3)
aperture_study(stencils 4 4)
aperture_study(shifts 2)

# Plain kernels launch on the default stream, which this flag makes the one that is timed.
# APERTURE_KERNEL names one of your own. It is not kept, so a file that is later removed breaks no other build.
set(own_kernel "${APERTURE_KERNEL}")
unset(APERTURE_KERNEL CACHE)
function(aperture_plain_kernel file word)
  target_sources(aperture_benchmarks PRIVATE "${file}")
  set_source_files_properties("${file}" PROPERTIES
    COMPILE_OPTIONS --default-stream=per-thread COMPILE_DEFINITIONS APERTURE_KERNEL_WORD="${word}")
endfunction()
if(APERTURE_LINKS_CUDA)
  aperture_plain_kernel(study/kernels/backprojection.cu textbook)
  aperture_plain_kernel(study/kernels/gaussian.cu textbook)
  aperture_plain_kernel(study/kernels/separable.cu separable)
  if(own_kernel)
    aperture_plain_kernel("${own_kernel}" own)
  endif()
elseif(own_kernel)
  message(FATAL_ERROR "A kernel needs nvcc and a GPU, and this build is for the CPU alone")
endif()

# The peers are optional. NPP is part of a full CUDA Toolkit.
set(has_npp OFF)
if(APERTURE_LINKS_CUDA AND TARGET CUDA::nppif AND TARGET CUDA::nppig AND TARGET CUDA::nppim AND TARGET CUDA::nppicc)
  set(has_npp ON)
  target_sources(aperture_benchmarks PRIVATE image/npp_peer.cu)
  target_link_libraries(aperture_benchmarks PRIVATE CUDA::nppif CUDA::nppig CUDA::nppim CUDA::nppicc)
elseif(APERTURE_LINKS_CUDA)
  message(STATUS "aperture: NPP was not found, so it will not be timed")
endif()
if(TARGET opencv)
  target_sources(aperture_benchmarks PRIVATE image/opencv_peer.cpp)
  target_link_libraries(aperture_benchmarks PRIVATE opencv)
endif()
target_compile_definitions(aperture_benchmarks PRIVATE APERTURE_HAS_NPP=$<BOOL:${has_npp}>)
