find_library(TINYGLTF_LIBRARY tinygltf REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc formats/*.cc)
target_sources(bacon_runtime PRIVATE ${sources})
target_link_libraries(bacon_runtime PRIVATE ${TINYGLTF_LIBRARY})
