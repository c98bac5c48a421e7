# How the project's own programs, tests and benchmarks are built. None of this reaches a user of the library.

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# OpenCV is an optional oracle and peer. Debian's packages of its two modules have no CMake files.
if(APERTURE_TESTS OR APERTURE_BENCHMARKS)
  find_path(APERTURE_OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
  find_library(APERTURE_OPENCV_CORE opencv_core)
  find_library(APERTURE_OPENCV_IMGPROC opencv_imgproc)
  if(APERTURE_OPENCV_INCLUDE_DIR AND APERTURE_OPENCV_CORE AND APERTURE_OPENCV_IMGPROC)
    add_library(opencv INTERFACE IMPORTED)
    target_include_directories(opencv INTERFACE "${APERTURE_OPENCV_INCLUDE_DIR}")
    target_link_libraries(opencv INTERFACE "${APERTURE_OPENCV_IMGPROC}" "${APERTURE_OPENCV_CORE}")
  else()
    message(STATUS "aperture: OpenCV (libopencv-imgproc-dev) was not found, so nothing is compared with it")
  endif()
endif()

find_package(TIFF QUIET)

# sar_image's work across processes is optional.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
set(APERTURE_HAS_MPI OFF)
if(MPI_FOUND)
  set(APERTURE_HAS_MPI ON)
  add_library(mpi INTERFACE IMPORTED)  # without MPI's compiler flags, which nvcc does not know
  target_include_directories(mpi INTERFACE ${MPI_CXX_INCLUDE_DIRS})
  target_compile_definitions(mpi INTERFACE ${MPI_CXX_COMPILE_DEFINITIONS})
  target_link_libraries(mpi INTERFACE ${MPI_CXX_LIBRARIES})
else()
  message(STATUS "aperture: MPI (libopenmpi-dev) was not found, so sar_image runs as one process")
endif()

function(aperture_require_targets)
  if(NOT TARGET aperture::fftw)
    message(FATAL_ERROR "The programs and tests need FFTW 3 in both precisions (libfftw3-dev)")
  endif()
  if(APERTURE_HAS_CUDA AND NOT TARGET aperture::cufft)
    message(FATAL_ERROR "nvcc was found but cuFFT was not. Install it, or set APERTURE_CUDA=OFF")
  endif()
  if(NOT TARGET aperture::matio)
    message(STATUS "aperture: matio (libmatio-dev) was not found, so Gotcha files cannot be read")
  endif()
  if(NOT TARGET aperture::cphd)
    message(STATUS "aperture: pugixml (libpugixml-dev) was not found, so CPHD files cannot be read")
  endif()
  if(NOT TARGET aperture::npz)
    message(STATUS "aperture: libzip (libzip-dev) was not found, so .npz archives cannot be read")
  endif()
  if(NOT TARGET aperture::maps)
    message(STATUS "aperture: libgeotiff and PROJ (libgeotiff-dev, libproj-dev) were not found, so there are no maps")
  endif()
  # Here the headers are our own, so their warnings count.
  set_target_properties(aperture::aperture PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()

# Whether .cu sources become part of their targets. A folder whose GPU code will never run may turn it off, and its .cu
# sources then go no further than PTX, which takes under half as long.
set(APERTURE_LINKS_CUDA ${APERTURE_HAS_CUDA})

# aperture_add(<name> EXECUTABLE|STATIC|OBJECT <sources>...) leaves out the .cu sources where there is no nvcc.
function(aperture_add name kind)
  set(sources ${ARGN})
  if(NOT APERTURE_LINKS_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
    set(cuda_sources ${ARGN})
    list(FILTER cuda_sources INCLUDE REGEX "\\.cu$")
    if(APERTURE_HAS_CUDA AND cuda_sources)
      aperture_add_ptx(${name}_ptx ${cuda_sources})
    endif()
  endif()
  if(kind STREQUAL EXECUTABLE)
    add_executable(${name} ${sources})
  else()
    add_library(${name} ${kind} ${sources})
  endif()
  aperture_set_up(${name} ${APERTURE_LINKS_CUDA})
endfunction()

function(aperture_add_ptx name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES CUDA_PTX_COMPILATION ON)
  if(APERTURE_CHECK_ONLY AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${name} PRIVATE --fdevice-syntax-only)
  endif()
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:doctest::doctest> $<TARGET_NAME_IF_EXISTS:benchmark::benchmark>)
  aperture_set_up(${name} ON)
endfunction()

# aperture_sanitize(ALL|HEAP <targets>...) adds AddressSanitizer and UBSan. ALL is for the GPU's tile code, where a stray
# index into a local array or a misaligned load would fault. HEAP checks the heap and all arithmetic: the CPU's kernels
# are inlined whole, and with a check on each local variable one source would compile for many minutes.
function(aperture_sanitize depth)
  set(flags -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-sanitize-address-use-after-scope
    -fno-sanitize=null,pointer-overflow,object-size,vptr,nonnull-attribute,returns-nonnull-attribute,bool,enum)
  if(depth STREQUAL HEAP)
    list(APPEND flags -fno-sanitize=alignment $<$<CXX_COMPILER_ID:GNU>:--param=asan-stack=0>)
  endif()
  list(APPEND flags $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
  endforeach()
endfunction()

function(aperture_set_up name with_cuda)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PUBLIC aperture::fftw)
  if(with_cuda)
    target_link_libraries(${name} PUBLIC aperture::cufft)
  endif()
  target_compile_definitions(${name} PRIVATE
    APERTURE_HAS_CUDA=$<BOOL:${with_cuda}> APERTURE_HAS_MATIO=$<TARGET_EXISTS:aperture::matio>)
  aperture_warn(${name})
endfunction()

function(aperture_warn name)
  target_include_directories(${name} PRIVATE "${APERTURE_INCLUDE_DIR}")
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall,-Wextra>")
  if(APERTURE_WARNINGS_AS_ERRORS)
    target_compile_options(${name} PRIVATE
      $<$<COMPILE_LANGUAGE:CXX>:-Werror> "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
  endif()
endfunction()

# aperture_join(<list> <name> <sources>...) appends to the list one unit that includes those sources. Most of a small
# source's time goes on the headers and templates that it shares with its neighbours. CMake's own unity builds take
# CUDA only from version 3.31.
function(aperture_join list name first)
  cmake_path(GET first EXTENSION suffix)
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/joined/${name}${suffix}")
  set(text "")
  foreach(source ${first} ${ARGN})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(APPEND text "#include \"${source}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT "${unit}" CONTENT "${text}")
  set(${list} ${${list}} "${unit}" PARENT_SCOPE)
endfunction()
