file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(bacon_passes STATIC ${sources})
target_link_libraries(bacon_passes PUBLIC bacon_analysis bacon_messages)
