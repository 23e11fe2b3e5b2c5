add_library(bacon_emit STATIC
  host.cc needs.cc opencl.cc parameters.cc print_formats.cc printer.cc
  cpu/builtins.cc cpu/imports.cc cpu/source.cc)
target_link_libraries(bacon_emit PUBLIC bacon_analysis)
bacon_embed(bacon_emit prelude.cl)
bacon_embed(bacon_emit maths.cl)
bacon_embed(bacon_emit cpu/language.cl)
bacon_embed(bacon_emit cpu/long_vectors.cl)
bacon_embed(bacon_emit cpu/tables.cl)
bacon_embed(bacon_emit cpu/builtins.cl)
bacon_embed(bacon_emit cpu/exponentials.cl)
