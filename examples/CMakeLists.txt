find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)

aperture_add(program_support STATIC
  support/device.cpp support/device.cu support/png.cpp support/program.cpp support/progress.cpp)
target_link_libraries(program_support PUBLIC CLI11::CLI11 nlohmann_json::nlohmann_json PNG::PNG)

aperture_add(sar_image EXECUTABLE
  sar_image/processor_gpu.cu sar_image/processor_cpu.cpp sar_image/flags.cpp sar_image/grid.cpp sar_image/input.cpp
  sar_image/main.cpp sar_image/output.cpp sar_image/scene.cpp)
target_link_libraries(sar_image PRIVATE program_support $<TARGET_NAME_IF_EXISTS:aperture::matio>)

add_custom_target(programs DEPENDS sar_image)

# The docs quote the snippets, and the tests run them.
add_custom_target(snippets)
if(APERTURE_HAS_CUDA)
  aperture_add(first_image EXECUTABLE snippets/first_image.cu)
  add_dependencies(snippets first_image)
endif()
