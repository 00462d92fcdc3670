# What `cmake --install` and `cpack` deliver. The installed tree can be moved as a whole.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET credence_program APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
# Libraries from conda or from a cluster's modules are found again without LD_LIBRARY_PATH.
set_target_properties(credence credence_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS credence_program)
install(TARGETS credence EXPORT credenceTargets)
install(DIRECTORY include/credence TYPE INCLUDE)
install(DIRECTORY runs networks DESTINATION ${CMAKE_INSTALL_DATADIR}/credence
  PATTERN "*.h5*" EXCLUDE)
install(DIRECTORY docs/ TYPE DOC PATTERN build EXCLUDE PATTERN "*.h5*" EXCLUDE)
install(FILES LICENSE TYPE DOC)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/credence)
# A program that asks for 0.1 builds with any later 0.x.
write_basic_package_version_file(credenceConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT credenceTargets NAMESPACE credence:: DESTINATION ${config_folder})
install(FILES cmake/credenceConfig.cmake cmake/mpi_last.cmake
  ${PROJECT_BINARY_DIR}/credenceConfigVersion.cmake
  DESTINATION ${config_folder})

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_FILE_NAME credence-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Credence project")
set(CPACK_PACKAGE_DESCRIPTION "The program, and the C++ library for adding rules and worlds.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, libopenmpi-dev")
include(CPack)
