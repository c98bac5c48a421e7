cmake_minimum_required(VERSION 3.22)
project(viewer LANGUAGES CXX CUDA)
set(CMAKE_CXX_STANDARD 17)

find_package(aperture 1.0 REQUIRED)
add_library(edges STATIC edges.cu)
target_link_libraries(edges PRIVATE aperture::aperture)  # PRIVATE keeps C++20 inside

add_executable(viewer main.cpp)
target_link_libraries(viewer PRIVATE edges)
