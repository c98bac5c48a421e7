# Another project. FROM says how it gets aperture, and WHERE from where.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(TARGET fftw CACHE STRING "The target of aperture to link")

if(FROM STREQUAL package)
  find_package(aperture 1.0 REQUIRED COMPONENTS ${TARGET})
elseif(FROM STREQUAL git)
  include(FetchContent)
  FetchContent_Declare(aperture GIT_REPOSITORY "${WHERE}" GIT_TAG main)
  FetchContent_MakeAvailable(aperture)
else()
  add_subdirectory("${WHERE}" aperture)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE aperture::${TARGET})
