# Defines the library's targets, for the headers in APERTURE_INCLUDE_DIR. The build and the installed package both
# include this file, so the optional libraries are looked for on the machine that uses them.
#
#   aperture::aperture   the headers; needs only threads
#   aperture::cufft      Fourier transforms on the GPU, if the CUDA Toolkit is found
#   aperture::fftw       Fourier transforms on the CPU, if FFTW 3 is found
#   aperture::matio      the Gotcha reader, if matio is found
#   aperture::cphd       the CPHD reader and the SICD writer, if pugixml is found
#   aperture::npz        the reader of .npz archives, if libzip is found
#   aperture::maps       maps, GeoTIFFs and elevation models, if PROJ, libgeotiff and libtiff are found

function(aperture_define_target name)
  if(NOT TARGET aperture::${name})
    add_library(aperture::${name} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(aperture::${name} INTERFACE ${ARGN})
  endif()
endfunction()

# Defines aperture::<name> if `header` and every library that follows it are found.
function(aperture_wrap_library name header)
  find_path(APERTURE_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES geotiff libgeotiff)
  mark_as_advanced(APERTURE_${name}_INCLUDE_DIR)
  set(libraries "")
  foreach(library IN LISTS ARGN)
    find_library(APERTURE_${library}_LIBRARY ${library})
    mark_as_advanced(APERTURE_${library}_LIBRARY)
    list(APPEND libraries "${APERTURE_${library}_LIBRARY}")
  endforeach()
  if(APERTURE_${name}_INCLUDE_DIR AND NOT libraries MATCHES "-NOTFOUND" AND NOT TARGET aperture::${name})
    aperture_define_target(${name} aperture::aperture ${libraries})
    target_include_directories(aperture::${name} INTERFACE "${APERTURE_${name}_INCLUDE_DIR}")
  endif()
endfunction()

# Defines aperture::sar, as whichever of aperture::sar_cpu and aperture::sar_gpu exist.
function(aperture_join_sar)
  set(parts "")
  foreach(executor cpu gpu)
    if(TARGET aperture::sar_${executor})
      list(APPEND parts aperture::sar_${executor})
    endif()
  endforeach()
  if(parts)
    aperture_define_target(sar ${parts})
  endif()
endfunction()

find_package(Threads REQUIRED)
if(NOT TARGET aperture::aperture)
  aperture_define_target(aperture Threads::Threads)
  target_include_directories(aperture::aperture INTERFACE "${APERTURE_INCLUDE_DIR}")
  target_compile_features(aperture::aperture INTERFACE cxx_std_20)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # These versions do not know that nvcc has C++20, and would silently compile C++17.
    target_compile_options(aperture::aperture INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20>)
  else()
    target_compile_features(aperture::aperture INTERFACE cuda_std_20)
  endif()
endif()

# FFTW's threads libraries hold the lock that lets a program's own threads plan while the library does.
aperture_wrap_library(fftw fftw3.h fftw3f_threads fftw3_threads fftw3f fftw3)
if(TARGET aperture::fftw AND APERTURE_fftw3f_threads_LIBRARY AND APERTURE_fftw3_threads_LIBRARY)
  set_target_properties(aperture::fftw PROPERTIES INTERFACE_COMPILE_DEFINITIONS APERTURE_FFTW_THREADS)
endif()
aperture_wrap_library(fftw fftw3.h fftw3f fftw3)
aperture_wrap_library(matio matio.h matio z)
aperture_wrap_library(cphd pugixml.hpp pugixml)
aperture_wrap_library(npz zip.h zip)
find_path(APERTURE_proj_INCLUDE_DIR proj.h)
find_path(APERTURE_tiff_INCLUDE_DIR tiffio.h)
mark_as_advanced(APERTURE_proj_INCLUDE_DIR APERTURE_tiff_INCLUDE_DIR)
if(APERTURE_proj_INCLUDE_DIR AND APERTURE_tiff_INCLUDE_DIR)
  aperture_wrap_library(maps geotiffio.h geotiff tiff proj)
endif()
if(TARGET aperture::maps)
  target_include_directories(aperture::maps INTERFACE "${APERTURE_proj_INCLUDE_DIR}" "${APERTURE_tiff_INCLUDE_DIR}")
endif()

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cufft)
  aperture_define_target(cufft aperture::aperture CUDA::cufft)
endif()
