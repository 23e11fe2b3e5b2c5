bacon_test(maths_test SOURCES maths_test.cc floats_test.cc integers_test.cc
           KERNELS Maths.bc InLanes.bc ENVIRONMENT BACON_DEVICE=cpu)
bacon_test_kernels(maths_test InExactLanes.bc OPTIONS --exact)
bacon_test_kernels(maths_test InScalars.bc InVectors.bc OPTIONS --disable=vectorise)

# A driver answers for its own functions, so only those of maths.cl are tested there.
add_test(NAME maths_test/opencl COMMAND maths_test --gtest_filter=Maths.*)
bacon_test_environment(maths_test/opencl BACON_DEVICE=opencl BACON_CACHE_DIR=/dev/null)

add_test(NAME maths_test/long COMMAND maths_test --gtest_filter=*s.StayWithinOpenClsBounds)
bacon_test_environment(maths_test/long BACON_DEVICE=cpu MATHS_ROUNDS=50000)
set_property(TEST maths_test/long PROPERTY LABELS long)

foreach(function cbrt cos exp exp10 exp2 expm1 log log10 log1p log2 sin tan)
  file(STRINGS functions.def row REGEX "^FUNCTION\\(${function},")
  string(REGEX REPLACE ".* ([0-9]+)\\)$" "\\1" bound "${row}")
  add_test(NAME every_float/${function}
           COMMAND bacon run "${CMAKE_CURRENT_SOURCE_DIR}/EveryFloat.bc" -DFUNCTION=${function} bound=${bound})
  bacon_test_environment(every_float/${function} BACON_DEVICE=cpu)
  set_property(TEST every_float/${function} PROPERTY LABELS long)
endforeach()
