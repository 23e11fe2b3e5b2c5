find_library(TINYOBJLOADER_LIBRARY tinyobjloader REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
target_sources(bacon_runtime PRIVATE ${sources})
target_link_libraries(bacon_runtime PRIVATE ${TINYOBJLOADER_LIBRARY})
