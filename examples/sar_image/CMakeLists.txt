set(reading array_input.cpp cphd_input.cpp description.cpp input.cpp mistakes.cpp recording.cpp scene.cpp)
set(forming earlier_grid.cpp footprint.cpp formation.cpp grid.cpp main.cpp maps.cpp metadata.cpp output.cpp picture.cpp
  processor_cpu.cpp)
set(team team_alone.cpp)
if(APERTURE_HAS_MPI)
  set(team team_mpi.cpp)
endif()

# Only this has MPI's flags, so that installing MPI later compiles nothing else again.
aperture_add(sar_image_team STATIC ${team})
target_link_libraries(sar_image_team PRIVATE program_support $<TARGET_NAME_IF_EXISTS:mpi>)

set(units processor_gpu.cu flags.cpp)
aperture_join(units forming ${forming})
aperture_join(units reading ${reading})
aperture_add(sar_image EXECUTABLE ${units})
set_target_properties(sar_image PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
set_source_files_properties(flags.cpp PROPERTIES COMPILE_OPTIONS -O0)  # as for the other programs' flags
target_compile_options(sar_image PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)  # The library does the work.
target_compile_definitions(sar_image PRIVATE
  APERTURE_HAS_CPHD=$<TARGET_EXISTS:aperture::cphd> APERTURE_HAS_MAPS=$<TARGET_EXISTS:aperture::maps>
  APERTURE_HAS_NPZ=$<TARGET_EXISTS:aperture::npz>)
target_link_libraries(sar_image PRIVATE
  sar_image_team program_support aperture::sar $<TARGET_NAME_IF_EXISTS:aperture::matio> $<TARGET_NAME_IF_EXISTS:aperture::cphd>
  $<TARGET_NAME_IF_EXISTS:aperture::maps> $<TARGET_NAME_IF_EXISTS:aperture::npz>)
