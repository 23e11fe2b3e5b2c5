add_library(bacon_machine STATIC backend.cc directives.cc distances.cc link.cc masks.cc object.cc
                                 updates.cc)
target_link_libraries(bacon_machine PUBLIC bacon_emit bacon_support PRIVATE bacon_clang)
# As in syntax/, this only steers Clang.
target_compile_options(bacon_machine PRIVATE $<$<CONFIG:Release>:-O1> -Wno-nonnull)
