add_library(bacon_messages STATIC diagnostics.cc notes.cc)
target_include_directories(bacon_messages PUBLIC ..)
target_link_libraries(bacon_messages PUBLIC fmt::fmt)
