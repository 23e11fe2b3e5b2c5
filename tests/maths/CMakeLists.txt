bacon_test(maths_test SOURCES maths_test.cc floats_test.cc integers_test.cc
           KERNELS Maths.bc ENVIRONMENT BACON_DEVICE=cpu)
# With no fast body, these large kernels compile in half the time.
bacon_test_kernels(maths_test InLanes.bc OPTIONS --disable=prove)
bacon_test_kernels(maths_test InExactLanes.bc OPTIONS --disable=prove --exact)
bacon_test_kernels(maths_test InScalars.bc InVectors.bc OPTIONS --disable=prove --disable=vectorise)

# A driver answers for its own functions, so only those of maths.cl are tested there.
add_test(NAME maths_test/opencl COMMAND maths_test --gtest_filter=Maths.*)
bacon_test_environment(maths_test/opencl BACON_DEVICE=opencl BACON_CACHE_DIR=/dev/null)

set(sweep bacon run "${CMAKE_CURRENT_SOURCE_DIR}/EveryFloat.bc")

find_program(BACON_TEST_CLANG NAMES clang++-15 clang++ REQUIRED)
add_test(NAME maths_imports_with_clang COMMAND ${sweep} -DFUNCTION=erf bound=16 stride=65521)
bacon_test_environment(maths_imports_with_clang BACON_DEVICE=cpu "CXX=${BACON_TEST_CLANG}")

add_test(NAME maths_test/long COMMAND maths_test --gtest_filter=*s.StayWithinOpenClsBounds)
bacon_test_environment(maths_test/long BACON_DEVICE=cpu MATHS_ROUNDS=20000)
set_property(TEST maths_test/long PROPERTY LABELS long)

foreach(function cbrt cos exp exp10 exp2 expm1 log log10 log1p log2 sin tan)
  file(STRINGS functions.def row REGEX "^FUNCTION\\(${function},")
  string(REGEX REPLACE ".* ([0-9]+)\\)$" "\\1" bound "${row}")
  add_test(NAME every_float/${function} COMMAND ${sweep} -DFUNCTION=${function} bound=${bound})
  bacon_test_environment(every_float/${function} BACON_DEVICE=cpu)
  set_property(TEST every_float/${function} PROPERTY LABELS long)
endforeach()
