find_package(Boost CONFIG REQUIRED COMPONENTS program_options)

add_library(example_support STATIC common/CommandLine.cc)
target_include_directories(example_support PUBLIC .)
target_compile_options(example_support PRIVATE -O0)
target_link_libraries(example_support PRIVATE Boost::program_options)

# bacon_example(NAME Foo.bc ... [OPTIONS ...])
#
# Builds NAME/main.cc as examples/NAME/NAME, and NAME/test.cc as a test of both variants.
function(bacon_example name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  list(TRANSFORM given_UNPARSED_ARGUMENTS PREPEND ${name}/ OUTPUT_VARIABLE kernels)
  add_library(${name}_kernels STATIC)
  bacon_add_kernels(${name}_kernels ${kernels} OPTIONS ${given_OPTIONS})

  add_executable(${name} ${name}/main.cc)
  target_link_libraries(${name} PRIVATE ${name}_kernels example_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${name})
  bacon_test(${name}_test SOURCES ${name}/test.cc LIBRARIES ${name}_kernels example_support
             ALSO_SIMT)
endfunction()

bacon_example(blocked_product BlockedProduct.bc)
bacon_example(chessboard Chessboard.bc)
bacon_example(cross_correlation CrossCorrelation.bc)
bacon_example(histogram Histogram.bc)
bacon_example(matrix_multiply Product.bc)
bacon_example(nas_ep NasEp.bc)
bacon_example(path_tracer PathTracer.bc)
