add_library(bacon_analysis STATIC cost.cc dependence.cc linear.cc lockstep.cc loops.cc slice.cc)
target_link_libraries(bacon_analysis PUBLIC bacon_ir)
