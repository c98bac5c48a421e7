find_package(doctest REQUIRED)
add_compile_definitions(APERTURE_HAS_OPENCV=$<TARGET_EXISTS:opencv>)

get_filename_component(default_data "${PROJECT_SOURCE_DIR}/../shared" ABSOLUTE)
if(NOT EXISTS "${default_data}")
  set(default_data "")
endif()
set(APERTURE_TEST_DATA "${default_data}" CACHE PATH "Measured data and expected results; without it their tests skip")

aperture_add(test_runner STATIC support/main.cpp support/testing.cpp)
target_link_libraries(test_runner PUBLIC doctest::doctest program_support)
target_compile_definitions(test_runner PRIVATE
  APERTURE_TEST_DATA="${APERTURE_TEST_DATA}" APERTURE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_runner PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)

aperture_add(test_support STATIC fourier/trials.cpp image/oracle.cpp image/resampling_trials.cpp image/trials.cpp)
target_link_libraries(test_support PUBLIC test_runner reference)

# These hold the kernels. GCC optimises the CPU's fully at any level above 0, and the code around them needs no more.
aperture_add(test_rigs OBJECT
  image/rig_gpu.cu image/rig_cpu.cpp image/rig_tuned.cu image/resamplers_gpu.cu image/resamplers_cpu.cpp
  sar/tunings_test.cu sar/rig_gpu.cu sar/rig_cpu.cpp)
target_link_libraries(test_rigs PUBLIC test_support $<TARGET_NAME_IF_EXISTS:aperture::sar_gpu>)
target_compile_options(test_rigs PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-O1>)
if(NOT APERTURE_SANITIZE)  # The rigs then compile a copy of their own, with the sanitizers.
  target_link_libraries(test_rigs PUBLIC aperture::sar_cpu)
endif()

set(core core/complex_test.cpp core/mdspan_test.cpp core/memory_test.cpp core/pixel_test.cpp core/view_test.cpp
  guest/host_test.cpp)
set(core_on_gpu core/autotune_test.cu core/exhaustion_test.cu core/memory_test.cu guest/cuda_test.cu)
set(fourier fourier/fft_test.cpp fourier/filter_test.cpp fourier/pixels_test.cpp fourier/shift_test.cpp
  fourier/window_test.cpp fourier/rig_cpu.cpp optics/microscope_test.cpp optics/propagation_test.cpp)
set(fourier_on_gpu fourier/gpu_test.cu fourier/rig_gpu.cu)
set(image image/opencv_test.cpp image/resampling_test.cpp image/resize_test.cpp image/warp_test.cpp image/filter_test.cpp)
set(stages image/pipeline_test.cpp image/stages_test.cpp image/statistics_test.cpp)
set(stages_on_gpu image/pipeline_test.cu image/statistics_test.cu)
set(io io/cphd_test.cpp io/gotcha_test.cpp io/nitf_test.cpp io/npy_test.cpp)
set(programs package/package_test.cpp programs/filters_test.cpp programs/image_files_test.cpp programs/optics_test.cpp
  programs/python_test.cpp programs/resize_image_test.cpp programs/sar_image_test.cpp study/python_test.cpp)
set(sar sar/autofocus_test.cpp sar/backprojection_test.cpp sar/compression_test.cpp sar/coverage_test.cpp
  sar/display_test.cpp sar/factorized_test.cpp sar/formation_test.cpp sar/geometry_test.cpp sar/job_test.cpp
  sar/modes_test.cpp sar/scenes.cpp sar/simulation_test.cpp sar/weights_test.cpp)
set(units "")
foreach(group stages stages_on_gpu core core_on_gpu fourier fourier_on_gpu image io programs sar)
  aperture_join(units ${group} ${${group}})
endforeach()
aperture_add(aperture_tests EXECUTABLE ${units} core/fast_math_test.cpp support/allocations.cu support/other_gpus.cu)
foreach(header tests/support/standard_headers.hpp tests/support/testing.hpp
    include/aperture/image.hpp include/aperture/optics.hpp include/aperture/sar.hpp)
  target_precompile_headers(aperture_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/${header}>")
endforeach()
target_link_libraries(aperture_tests PRIVATE test_rigs
  $<TARGET_NAME_IF_EXISTS:aperture::cphd> $<TARGET_NAME_IF_EXISTS:aperture::matio> $<TARGET_NAME_IF_EXISTS:opencv>)
target_compile_definitions(aperture_tests PRIVATE
  APERTURE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" APERTURE_HAS_CPHD=$<TARGET_EXISTS:aperture::cphd>)
target_compile_options(aperture_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
set_source_files_properties(core/fast_math_test.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffast-math"
  SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(aperture_tests ${APERTURE_EXAMPLE_TARGETS})
if(APERTURE_HAS_CUDA)
  foreach(call DeviceGetAttribute DeviceSynchronize GetDevice SetDevice Malloc MallocAsync MallocFromPoolAsync Free FreeAsync)
    target_link_options(aperture_tests PRIVATE LINKER:--wrap=cuda${call})
  endforeach()
endif()
if(APERTURE_SANITIZE)
  aperture_sanitize(HEAP test_rigs aperture_tests)
  # SAR's kernels run for longer than they compile, so their checks are inline, which is twice as fast.
  set_source_files_properties(sar/rig_cpu.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=7000>)
endif()
add_test(NAME aperture_tests COMMAND aperture_tests)

# These are programs of their own, which the tests run. The first always has the sanitizers.
aperture_add(tile_indexing EXECUTABLE image/tile_indexing.cpp image/resampler_indexing.cpp fourier/fused_indexing.cpp)
target_link_libraries(tile_indexing PRIVATE test_support)
aperture_sanitize(ALL tile_indexing)
# With no forced inlining each function is compiled once, and not at each of its calls. That takes a quarter as long.
target_compile_options(tile_indexing PRIVATE -O0 -Wno-psabi)
target_compile_definitions(tile_indexing PRIVATE APERTURE_CHECKS_ALIGNMENT always_inline=unused flatten=unused)

aperture_add(failed_allocations EXECUTABLE guest/failed_allocations.cpp)
target_link_libraries(failed_allocations PRIVATE test_runner aperture::sar_cpu)
target_compile_options(failed_allocations PRIVATE -O0)
add_dependencies(aperture_tests tile_indexing failed_allocations)

if(APERTURE_HAS_CUDA)
  aperture_add(per_thread_stream EXECUTABLE guest/per_thread_stream.cu)
  target_link_libraries(per_thread_stream PRIVATE test_runner aperture::sar_gpu)
  target_compile_options(per_thread_stream PRIVATE --default-stream=per-thread)
  add_dependencies(aperture_tests per_thread_stream)
endif()

# These are only compiled.
aperture_add(interface OBJECT
  interface/core_and_image.cpp interface/fourier_and_optics.cpp interface/gpu.cu interface/jobs_and_maps.cpp
  interface/recordings_and_products.cpp interface/sar_and_io.cpp)
target_link_libraries(interface PRIVATE $<TARGET_NAME_IF_EXISTS:aperture::maps>)
target_compile_options(interface PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsyntax-only>)

aperture_add(aperture_large_tests EXECUTABLE large/large_test.cpp large/large_test.cu)
target_link_libraries(aperture_large_tests PRIVATE test_support aperture::sar)
add_dependencies(aperture_large_tests sar_image)
set_target_properties(aperture_large_tests PROPERTIES EXCLUDE_FROM_ALL ON)
