set(reading collection.cpp cphd_input.cpp input.cpp scene.cpp)
set(forming focusing.cpp footprint.cpp formation.cpp grid.cpp main.cpp output.cpp picture.cpp plan.cpp
  strip.cpp)
if(APERTURE_HAS_MAPS)
  list(APPEND forming maps/elevation_model.cpp maps/geotiff_writer.cpp maps/projection.cpp)
else()
  list(APPEND forming maps/absent.cpp)
endif()
set(team team_alone.cpp)
if(APERTURE_HAS_MPI)
  set(team team_mpi.cpp)
endif()

aperture_add(sar_image EXECUTABLE processor_gpu.cu processor_cpu.cpp flags.cpp ${team} ${forming} ${reading})
aperture_join(sar_image forming ${forming})
aperture_join(sar_image reading ${reading})
set_target_properties(sar_image PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
set_source_files_properties(flags.cpp PROPERTIES COMPILE_OPTIONS -O0)  # as for the other programs' flags
target_compile_definitions(sar_image PRIVATE APERTURE_HAS_CPHD=$<TARGET_EXISTS:aperture::cphd>)
target_link_libraries(sar_image PRIVATE
  program_support aperture::sar $<TARGET_NAME_IF_EXISTS:aperture::matio> $<TARGET_NAME_IF_EXISTS:aperture::cphd>
  $<TARGET_NAME_IF_EXISTS:maps> $<TARGET_NAME_IF_EXISTS:mpi>)
