find_package(Boost CONFIG REQUIRED COMPONENTS program_options)

add_library(example_support STATIC common/CommandLine.cc)
target_include_directories(example_support PUBLIC .)
target_compile_options(example_support PRIVATE -O0)
target_link_libraries(example_support PRIVATE Boost::program_options)

# bacon_example(NAME Foo.bc ... [OPTIONS ...] [SMALL ...])
#
# Builds NAME/main.cc as examples/NAME/NAME, and NAME/test.cc as a test of machine code and OpenCL.
# Two more run the program: with no driver, and under Oclgrind. SMALL gives it little to do.
function(bacon_example name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "OPTIONS;SMALL")
  list(TRANSFORM given_UNPARSED_ARGUMENTS PREPEND ${name}/ OUTPUT_VARIABLE kernels)
  add_library(${name}_kernels STATIC)
  bacon_add_kernels(${name}_kernels ${kernels} OPTIONS ${given_OPTIONS})

  add_executable(${name} ${name}/main.cc)
  target_link_libraries(${name} PRIVATE ${name}_kernels example_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${name})
  bacon_test(${name}_test SOURCES ${name}/test.cc LIBRARIES ${name}_kernels example_support
             ALSO_OPENCL)
  add_test(NAME ${name}/oclgrind
           COMMAND "${PROJECT_SOURCE_DIR}/tests/under_oclgrind.sh" $<TARGET_FILE:${name}> ${given_SMALL})
  bacon_test_environment(${name}/oclgrind)
  add_test(NAME ${name}/no_driver COMMAND ${name} ${given_SMALL}
           WORKING_DIRECTORY $<TARGET_FILE_DIR:${name}>)
  bacon_test_environment(${name}/no_driver OCL_ICD_VENDORS=/dev/null)
endfunction()

bacon_example(blocked_product BlockedProduct.bc SMALL --size 12 --tile 4)
bacon_example(chessboard Chessboard.bc)
bacon_example(cross_correlation CrossCorrelation.bc SMALL --length 300 --delay 3 --max-lag 9)
bacon_example(dual_contouring DualContouring.bc SMALL --size 6 --width 8 --samples 1)
target_link_libraries(dual_contouring PRIVATE mesh_render_kernels)
bacon_example(first_rays FirstRays.bc OPTIONS --exact SMALL --width 20)
target_compile_options(first_rays_kernels INTERFACE -ffp-contract=off)
bacon_example(histogram Histogram.bc SMALL --samples 500)
bacon_example(matrix_multiply Product.bc SMALL --size 19)
bacon_example(mesh_render MeshRender.bc SMALL --width 12 --samples 1)
bacon_example(nas_ep NasEp.bc SMALL --power 10)
bacon_example(path_tracer PathTracer.bc SMALL --width 12 --frames 1 --balls 3)
target_compile_definitions(path_tracer_test PRIVATE
                           EXAMPLE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/path_tracer")
bacon_example(photo Photo.bc SMALL --input "${CMAKE_CURRENT_SOURCE_DIR}/photo/tiny.ppm")
target_compile_definitions(photo PRIVATE
                           SAMPLE_PHOTO="${CMAKE_CURRENT_SOURCE_DIR}/path_tracer/picture.jpg")
bacon_example(ray_hits RayHits.bc SMALL --rays 9 --width 8)
bacon_example(smoke Smoke.bc SMALL --size 8 --steps 2)
bacon_example(scene_tracer SceneTracer.bc SMALL --width 4 --samples 1 --sky none)
bacon_example(signed_distance SignedDistance.bc SMALL --size 3 --width 4)
