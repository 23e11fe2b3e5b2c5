bacon_test(maths_test SOURCES maths_test.cc floats_test.cc integers_test.cc
           KERNELS Maths.bc InLanes.bc ENVIRONMENT BACON_DEVICE=cpu)
bacon_test_kernels(maths_test InExactLanes.bc OPTIONS --exact)
bacon_test_kernels(maths_test InScalars.bc InVectors.bc OPTIONS --disable=vectorise)

# A driver answers for its own functions, so only those of maths.cl are tested there.
add_test(NAME maths_test/opencl COMMAND maths_test --gtest_filter=Maths.*)
bacon_test_environment(maths_test/opencl BACON_DEVICE=opencl BACON_CACHE_DIR=/dev/null)
