add_library(bacon_frontend STATIC
  boundary.cc cxx_names.cc data_type.cc host_interface.cc places.cc printing.cc
  calls.cc expressions.cc frontend.cc kernels.cc objects.cc reductions.cc rules.cc statements.cc
  types.cc)
target_link_libraries(bacon_frontend PUBLIC bacon_ir bacon_messages PRIVATE bacon_syntax bacon_clang)
