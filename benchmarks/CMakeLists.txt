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
  study/image_rows.cu study/sar_rows.cu study/study.cu study/textbook_cpu.cpp study/workloads.cpp
  support/main.cpp support/suite.cpp)
target_link_libraries(aperture_benchmarks PRIVATE benchmark::benchmark program_support reference)

# Each algorithm of the study is compiled once for each of its types, so that they build side by side.
set(APERTURE_STUDY sweeps CACHE STRING "How much of the optimisation study to build: defaults, ladders or sweeps")
set(depths defaults ladders sweeps)
list(FIND depths "${APERTURE_STUDY}" depth)
if(depth EQUAL -1)
  message(FATAL_ERROR "APERTURE_STUDY is '${APERTURE_STUDY}', but must be defaults, ladders or sweeps")
endif()
function(aperture_study algorithm last_type)
  if(APERTURE_HAS_CUDA AND APERTURE_CHECK_ONLY)
    aperture_add_ptx(study_${algorithm} study/${algorithm}.cu)
  elseif(APERTURE_HAS_CUDA)
    if(NOT APERTURE_STUDY STREQUAL sweeps)
      set(last_type 0)
    endif()
    foreach(type RANGE ${last_type})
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
aperture_study(stencils 3)
aperture_study(shifts 2)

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
