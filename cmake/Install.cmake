# What is installed besides programs and libraries (see Layout.cmake), and the Debian package.
include(CMakePackageConfigHelpers)

configure_file(cmake/BaconConfig.cmake.in package/BaconConfig.cmake @ONLY)
configure_file(cmake/bacon.pc.in package/bacon.pc @ONLY)
write_basic_package_version_file(package/BaconConfigVersion.cmake COMPATIBILITY SameMajorVersion)

set(package "${PROJECT_BINARY_DIR}/package")
install(DIRECTORY runtime/include/ DESTINATION include)
install(DIRECTORY runtime/kernels/ DESTINATION share/bacon/library)
install(FILES "${package}/BaconConfig.cmake" "${package}/BaconConfigVersion.cmake" cmake/BaconKernels.cmake
        DESTINATION lib/cmake/Bacon)
install(FILES "${package}/bacon.pc" DESTINATION lib/pkgconfig)
install(FILES docs/bacon.1 DESTINATION share/man/man1)
install(DIRECTORY docs/ DESTINATION share/doc/bacon PATTERN bacon.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME bacon)
set(CPACK_PACKAGE_CONTACT "The Bacon project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What compiles, links and runs a host. `bacon run` needs only the libraries that our programs load.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "g++ | c++-compiler, make, ocl-icd-opencl-dev, libpng-dev, libjpeg-dev, libopenexr-dev, libcsv-dev, libzip-dev, libtinyobjloader-dev, libtinygltf-dev, libsleef-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, libopenmpi-dev, opencl-clhpp-headers")
include(CPack)
