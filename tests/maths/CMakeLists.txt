bacon_test(maths_test SOURCES maths_test.cc KERNELS Maths.bc)
