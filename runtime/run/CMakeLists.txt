# For a program that loads plugins, which find the runtime in it.
add_library(bacon_plugin_host INTERFACE)
target_include_directories(bacon_plugin_host INTERFACE ..)
target_link_libraries(bacon_plugin_host INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,bacon_runtime>" ${CMAKE_DL_LIBS})
target_link_options(bacon_plugin_host INTERFACE LINKER:--export-dynamic)

add_library(bacon_run OBJECT arguments.cc command.cc)
target_link_libraries(bacon_run PUBLIC bacon_plugin_host)

add_executable(bacon-run main.cc)
target_link_libraries(bacon-run PRIVATE bacon_run)
bacon_place(bacon-run libexec/bacon)
