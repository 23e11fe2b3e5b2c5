bacon_test(wrapper_test SOURCES wrapper_test.cc KERNELS Maker.bc weigh.bc)
bacon_test(calls_test SOURCES calls_test.cc slices_test.cc KERNELS Calls.bc Slices.bc ALSO_OPENCL)

# Generated code is silent in both compilers and both standards.
find_program(BACON_TEST_CLANG NAMES clang++-15 clang++ REQUIRED)
foreach(compiler IN ITEMS "${CMAKE_CXX_COMPILER}" "${BACON_TEST_CLANG}")
  cmake_path(GET compiler FILENAME name)
  foreach(standard IN ITEMS 17 20)
    add_test(NAME wrapper_is_silent/${name}/${standard}
      COMMAND "${compiler}" -std=c++${standard} -Wall -Wextra -Werror -fsyntax-only
              -I "${PROJECT_BINARY_DIR}/include" wrapper_test_kernels/gen/Maker.cc)
  endforeach()
endforeach()
