cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(aperture REQUIRED COMPONENTS fftw)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE aperture::aperture aperture::fftw)
