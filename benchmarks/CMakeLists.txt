find_package(benchmark REQUIRED)

aperture_add(aperture_benchmarks EXECUTABLE
  sar/backprojection_gpu.cu sar/backprojection_cpu.cpp sar/scenes.cpp support/main.cpp support/suite.cpp)
target_link_libraries(aperture_benchmarks PRIVATE benchmark::benchmark program_support reference)
