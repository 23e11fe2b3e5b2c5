bacon_test(large_test SOURCES large_test.cc KERNELS Large.bc ALSO_OPENCL)

bacon_test(huge_test SOURCES huge_test.cc KERNELS Huge.bc ALSO_OPENCL)
set_tests_properties(huge_test huge_test/simd huge_test/simt PROPERTIES LABELS long RUN_SERIAL ON)
