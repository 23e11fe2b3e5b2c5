if(NOT TARGET bacon_mpi)
  message(FATAL_ERROR "The tests need MPI (libopenmpi-dev)")
endif()
set(mpirun "${CMAKE_CURRENT_SOURCE_DIR}/mpirun.sh")

add_executable(cluster_test main.cc exchange_test.cc)
target_link_libraries(cluster_test PRIVATE GTest::gtest bacon_mpi kernels_by_hand runtime_insides)
foreach(ranks 1 2 3 5)
  add_test(NAME cluster_test/${ranks} COMMAND "${mpirun}" ${ranks} $<TARGET_FILE:cluster_test>)
  bacon_test_environment(cluster_test/${ranks})
  # One at a time, so that each finds the programs that the last one built.
  set_tests_properties(cluster_test/${ranks} PROPERTIES RESOURCE_LOCK cluster)
endforeach()
