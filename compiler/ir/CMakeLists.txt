add_library(bacon_ir STATIC
  access.cc algebra.cc builder.cc evaluate.cc ir.cc launches.cc parse.cc print.cc rewriter.cc type.cc verify.cc walk.cc)
target_include_directories(bacon_ir PUBLIC .. ${PROJECT_SOURCE_DIR})
target_link_libraries(bacon_ir PUBLIC fmt::fmt)
