find_library(BACON_XXHASH xxhash REQUIRED)
add_library(bacon_wrapper STATIC
  hidden_class.cc host_types.cc implementation.cc makefile.cc plugin.cc wrapper.cc)
target_link_libraries(bacon_wrapper PUBLIC bacon_emit ${BACON_XXHASH})

set(version_header "${PROJECT_SOURCE_DIR}/runtime/include/Bacon/detail/Version.hh")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_header}")
file(STRINGS "${version_header}" version_line REGEX "define BACON_ABI_VERSION")
string(REGEX MATCH "[0-9]+" abi_version "${version_line}")
target_compile_definitions(bacon_wrapper PRIVATE RUNTIME_ABI_VERSION=${abi_version})
