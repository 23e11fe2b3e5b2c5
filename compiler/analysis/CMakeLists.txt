file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(bacon_analysis STATIC ${sources})
target_link_libraries(bacon_analysis PUBLIC bacon_ir)
