find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)

aperture_add(program_support STATIC
  support/device.cpp support/device.cu support/image_files.cpp support/image_job.cpp support/program.cpp
  support/progress.cpp support/raster.cpp
  support/codecs/exif.cpp support/codecs/jpeg.cpp support/codecs/npy.cpp support/codecs/png.cpp)
target_link_libraries(program_support PUBLIC CLI11::CLI11 nlohmann_json::nlohmann_json PNG::PNG JPEG::JPEG)
target_compile_definitions(program_support PUBLIC APERTURE_HAS_TIFF=$<BOOL:${TIFF_FOUND}>)
if(TIFF_FOUND)
  target_sources(program_support PRIVATE support/codecs/tiff_reader.cpp support/codecs/tiff_writer.cpp)
  target_link_libraries(program_support PUBLIC TIFF::TIFF)
else()
  message(STATUS "aperture: libtiff (libtiff-dev) was not found, so TIFF files cannot be read or written")
endif()

add_subdirectory(sar_image sar_image.parts)

aperture_add(filter_support STATIC filters/processor_gpu.cu filters/processor_cpu.cpp)
target_link_libraries(filter_support PUBLIC program_support)
foreach(program edge_detect filter_image)
  aperture_add(${program} EXECUTABLE filters/${program}.cpp)
  target_link_libraries(${program} PRIVATE filter_support)
endforeach()

aperture_add(resize_image EXECUTABLE resize_image/resizer_gpu.cu resize_image/resizer_cpu.cpp resize_image/main.cpp)
target_link_libraries(resize_image PRIVATE program_support)

aperture_add(optics_support STATIC optics/instruments_gpu.cu optics/instruments_cpu.cpp optics/cells.cpp optics/light.cpp)
target_link_libraries(optics_support PUBLIC program_support)
foreach(program phase_contrast refocus)
  aperture_add(${program} EXECUTABLE optics/${program}.cpp)
  target_link_libraries(${program} PRIVATE optics_support)
endforeach()

# Parsing flags needs no speed, and CLI11 compiles in half the time so.
set_source_files_properties(resize_image/main.cpp filters/edge_detect.cpp filters/filter_image.cpp
  optics/phase_contrast.cpp optics/refocus.cpp PROPERTIES COMPILE_OPTIONS -O0)

set(programs sar_image edge_detect filter_image resize_image phase_contrast refocus)
add_custom_target(programs DEPENDS ${programs})
if(APERTURE_INSTALL)
  # The CUDA Toolkit's libraries are often outside the loader's path.
  set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${programs} COMPONENT programs)
endif()

# The docs quote the snippets, and the tests run them.
add_custom_target(snippets)
set(snippets first_image live_viewer other_buffers own_sampler own_stencil)
if(TARGET aperture::cphd)
  list(APPEND snippets from_cphd)
endif()
list(TRANSFORM snippets REPLACE "(.+)" "snippets/\\1.cu" OUTPUT_VARIABLE snippet_sources)
if(APERTURE_HAS_CUDA AND APERTURE_CHECK_ONLY)
  list(FILTER snippet_sources EXCLUDE REGEX "first_image|from_cphd")  # sar_image has their kernels
  aperture_add_ptx(snippets_ptx ${snippet_sources})
elseif(APERTURE_HAS_CUDA)
  foreach(snippet IN LISTS snippets)
    aperture_add(${snippet} EXECUTABLE snippets/${snippet}.cu)
    add_dependencies(snippets ${snippet})
  endforeach()
endif()
if(APERTURE_HAS_CUDA AND APERTURE_TESTS)
  aperture_add_ptx(fragments snippets/fragments.cu)
  add_dependencies(snippets fragments)
endif()
if(TARGET opencv)
  aperture_add(opencv_mat EXECUTABLE snippets/opencv_mat.cpp)
  target_link_libraries(opencv_mat PRIVATE opencv)
  add_dependencies(snippets opencv_mat)
endif()
if(TARGET from_cphd)
  target_link_libraries(from_cphd PRIVATE aperture::cphd)
endif()
