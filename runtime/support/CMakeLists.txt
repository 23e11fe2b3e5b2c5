# A library of its own, since the compiler writes plugins, and keeps them in the same disk cache.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(bacon_support OBJECT ${sources})
set_target_properties(bacon_support PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(bacon_support PUBLIC .. ../include)
target_link_libraries(bacon_support PUBLIC Threads::Threads)

target_sources(bacon_runtime PRIVATE $<TARGET_OBJECTS:bacon_support>)
