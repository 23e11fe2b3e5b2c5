file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(bacon_plugin_host STATIC ${sources})
set_target_properties(bacon_plugin_host PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(bacon_plugin_host PUBLIC ..)
target_link_libraries(bacon_plugin_host
  PUBLIC "$<LINK_LIBRARY:WHOLE_ARCHIVE,bacon_runtime>" PRIVATE ${CMAKE_DL_LIBS})

# A plugin finds the runtime and the maths libraries among the symbols of whatever loads it.
set(maths_libraries ${SLEEF_LIBRARY} -lm)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND maths_libraries -lmvec)
endif()
list(JOIN maths_libraries "," maths_libraries)
target_link_options(bacon_plugin_host INTERFACE
  LINKER:--export-dynamic "LINKER:--push-state,--no-as-needed,${maths_libraries},--pop-state")
