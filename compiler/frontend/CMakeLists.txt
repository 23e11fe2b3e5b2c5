add_library(bacon_frontend STATIC
  boundary.cc cxx_names.cc data_type.cc host_interface.cc places.cc printing.cc
  calls.cc expression_numbers.cc expressions.cc frontend.cc kernels.cc objects.cc operators.cc
  derivatives.cc handles.cc lambdas.cc reductions.cc rules.cc slices.cc statements.cc steps.cc types.cc unsigned_abs.cc)
target_link_libraries(bacon_frontend PUBLIC bacon_ir bacon_messages PRIVATE bacon_syntax bacon_clang)
# Little time is spent here, while optimising what Clang's headers inline is slow. GCC 12 also sees
# a null `this` in them that cannot be.
target_compile_options(bacon_frontend PRIVATE $<$<CONFIG:Release>:-O1> -Wno-nonnull)
