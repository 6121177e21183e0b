# cmake --install, find_package(clgauge), and two Debian packages: the program, and the library.
include(CMakePackageConfigHelpers)

install(TARGETS clgauge COMPONENT program)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/clgauge)
install(TARGETS clgauge_core clgauge_program EXPORT clgauge COMPONENT library
        ARCHIVE COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY lib/clgauge bench/include/clgauge DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT library
        FILES_MATCHING PATTERN "*.hpp")
install(EXPORT clgauge NAMESPACE clgauge:: FILE targets.cmake DESTINATION ${package_directory} COMPONENT library)
write_basic_package_version_file(clgauge-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/clgauge-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/clgauge-config-version.cmake
        DESTINATION ${package_directory} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clgauge maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Every number comes from work whose result was checked, timed by a clock that was checked.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME clgauge)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "python3 (>= 3.9)")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, python3-jinja2, python3-matplotlib")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS oclgrind)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libclgauge-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
    "libbenchmark-dev, libboost-dev, libspdlog-dev, libxxhash-dev, libzip-dev, ocl-icd-opencl-dev, pkg-config")
include(CPack)
