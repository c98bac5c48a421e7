aperture_add(sar_image EXECUTABLE
  processor_gpu.cu processor_cpu.cpp collection.cpp cphd_input.cpp flags.cpp focusing.cpp footprint.cpp
  formation.cpp grid.cpp input.cpp main.cpp output.cpp picture.cpp plan.cpp scene.cpp strip.cpp)
set_target_properties(sar_image PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
set_source_files_properties(flags.cpp PROPERTIES COMPILE_OPTIONS -O0)  # as for the other programs' flags
target_compile_definitions(sar_image PRIVATE APERTURE_HAS_CPHD=$<TARGET_EXISTS:aperture::cphd>)
target_link_libraries(sar_image PRIVATE
  program_support $<TARGET_NAME_IF_EXISTS:aperture::matio> $<TARGET_NAME_IF_EXISTS:aperture::cphd>)

if(APERTURE_HAS_MAPS)
  target_sources(sar_image PRIVATE maps/elevation_model.cpp maps/geotiff_writer.cpp maps/projection.cpp)
  target_link_libraries(sar_image PRIVATE maps)
else()
  target_sources(sar_image PRIVATE maps/absent.cpp)
endif()

if(APERTURE_HAS_MPI)
  target_sources(sar_image PRIVATE team_mpi.cpp)
  target_link_libraries(sar_image PRIVATE mpi)
else()
  target_sources(sar_image PRIVATE team_alone.cpp)
endif()
