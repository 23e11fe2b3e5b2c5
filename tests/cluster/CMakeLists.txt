if(NOT TARGET bacon_mpi)
  message(FATAL_ERROR "The tests need MPI (libopenmpi-dev)")
endif()

add_library(traffic OBJECT traffic.cc)
target_link_libraries(traffic PUBLIC bacon_mpi)

add_executable(cluster_test main.cc exchange_test.cc kernels_test.cc slabs_test.cc huge_test.cc)
target_compile_options(cluster_test PRIVATE -O0)
set_property(SOURCE huge_test.cc PROPERTY COMPILE_OPTIONS -O2)
target_link_libraries(cluster_test PRIVATE GTest::gtest traffic kernels_by_hand runtime_insides)
bacon_test_kernels(cluster_test Shared.bc Slabs.bc "${PROJECT_SOURCE_DIR}/examples/matrix_multiply/Product.bc"
  "${PROJECT_SOURCE_DIR}/bench/path_tracer/PathTracer.bc" OPTIONS --exact)

# on_ranks(name ranks filter [NAME=VALUE ...])
function(on_ranks name ranks filter)
  add_test(NAME cluster/${name} COMMAND
    "${CMAKE_CURRENT_SOURCE_DIR}/mpirun.sh" ${ranks} $<TARGET_FILE:cluster_test> --gtest_filter=${filter})
  bacon_test_environment(cluster/${name} ${ARGN})
  # One at a time, so that each finds the programs that the last one built.
  set_tests_properties(cluster/${name} PROPERTIES RESOURCE_LOCK cluster)
endfunction()

foreach(ranks 1 2 3 5)
  on_ranks(${ranks} ${ranks} -Huge.*)
endforeach()
on_ranks(opencl 3 OnACluster.*:InSlabs.Heat*:InSlabs.AStep*:-*Tracer* BACON_DEVICE=opencl)
on_ranks(as_gpus 2 OnACluster.*:InSlabs.Heat*:InSlabs.AStep*:-*Tracer* BACON_VARIANT=simt BACON_TRANSFERS=copy)
on_ranks(huge 2 Huge.*)
set_tests_properties(cluster/huge PROPERTIES LABELS long)

bacon_python_test(cluster/run test_run.py)

add_executable(compare_ranks compare_ranks.cc)
target_link_libraries(compare_ranks PRIVATE bacon_plugin_host fuzz_values traffic)
target_compile_options(compare_ranks PRIVATE -O0)
add_dependencies(compare_ranks bacon)

bacon_python_test(cluster/agree agree.py --count 6)
bacon_python_test(cluster/long/agree agree.py --count 500)
bacon_python_test(cluster/long/agree_on_opencl agree.py --seed 500 --count 20 --ranks 3)
bacon_python_test(cluster/long/agree_as_gpus agree.py --seed 520 --count 20 --ranks 3)
set_property(TEST cluster/long/agree_on_opencl APPEND PROPERTY ENVIRONMENT BACON_DEVICE=opencl)
set_property(TEST cluster/long/agree_as_gpus APPEND PROPERTY ENVIRONMENT
  BACON_VARIANT=simt BACON_TRANSFERS=copy)
set_tests_properties(cluster/long/agree cluster/long/agree_on_opencl cluster/long/agree_as_gpus
  PROPERTIES LABELS long TIMEOUT 7200)
