add_library(bacon_lsp STATIC
  channel.cc check.cc checks.cc cursor.cc job.cc queries.cc server.cc text.cc workspace.cc)
target_include_directories(bacon_lsp PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bacon_lsp PRIVATE bacon_frontend bacon_passes bacon_syntax bacon_clang)
# Its time goes into the compiler that it calls.
target_compile_options(bacon_lsp PRIVATE $<$<CONFIG:Release>:-O0>)
