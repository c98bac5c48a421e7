# Installs the headers and a package that find_package can use from any prefix.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/aperture")
configure_package_config_file(cmake/aperture-config.cmake.in aperture-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR
  NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(aperture-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/aperture TYPE INCLUDE COMPONENT library)
install(FILES LICENSE TYPE DOC COMPONENT library)
install(FILES
  "${PROJECT_BINARY_DIR}/aperture-config.cmake"
  "${PROJECT_BINARY_DIR}/aperture-config-version.cmake"
  cmake/aperture-targets.cmake
  DESTINATION "${package_dir}" COMPONENT library)

# `cpack` in the build's folder makes an archive of whatever would be installed.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "aperture-${PROJECT_VERSION}")
  include(CPack)
endif()
