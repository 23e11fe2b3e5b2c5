find_package(GTest REQUIRED)
# The system's own comes first, since that is the one for which NumPy is installed.
find_program(BACON_PYTHON python3 HINTS /usr/bin REQUIRED)

# Builds of kernels are most of the tests' time, so they are kept from one run to the next.
set(BACON_TEST_CACHE "${PROJECT_BINARY_DIR}/cache")

# bacon_test_environment(test [NAME=VALUE ...])
function(bacon_test_environment test)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT
    "BACON_CACHE_DIR=${BACON_TEST_CACHE}/bacon" "POCL_CACHE_DIR=${BACON_TEST_CACHE}/pocl" ${ARGN})
endfunction()

# bacon_test(name SOURCES ... [KERNELS ...] [OPTIONS ...] [LIBRARIES ...] [ENVIRONMENT ...] [ALSO_SIMT])
#
# A GoogleTest program. It is one test to CTest, since a process's first device build is slow.
function(bacon_test name)
  cmake_parse_arguments(PARSE_ARGV 1 given ALSO_SIMT "" "SOURCES;KERNELS;OPTIONS;LIBRARIES;ENVIRONMENT")
  add_executable(${name} ${given_SOURCES})
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${given_LIBRARIES})
  # Optimising GoogleTest's macros takes longer than it saves.
  set_property(SOURCE ${given_SOURCES} APPEND PROPERTY COMPILE_OPTIONS -O0)
  if(given_KERNELS)
    bacon_add_kernels(${name} ${given_KERNELS} OPTIONS --verify ${given_OPTIONS})
  endif()
  add_test(NAME ${name} COMMAND ${name})
  bacon_test_environment(${name} ${given_ENVIRONMENT})
  if(given_ALSO_SIMT)
    add_test(NAME ${name}/simt COMMAND ${name})
    bacon_test_environment(${name}/simt BACON_VARIANT=simt ${given_ENVIRONMENT})
  endif()
endfunction()

# bacon_python_test(name script [argument ...]): the script finds the build tree in $BACON_BUILD_DIR.
function(bacon_python_test name script)
  add_test(NAME ${name} COMMAND "${BACON_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  bacon_test_environment(${name} "BACON_BUILD_DIR=${PROJECT_BINARY_DIR}")
endfunction()

# bacon_fuzzer(name word...): the target NAME_fuzzer builds tests/fuzz_NAME from NAME_fuzzer.cc and
# the sources, flags and libraries in the words. libFuzzer comes with Clang, whichever compiler
# builds the rest.
function(bacon_fuzzer name)
  add_custom_target(${name}_fuzzer
    COMMAND clang++-15 -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
            -D_GLIBCXX_ASSERTIONS "${CMAKE_CURRENT_SOURCE_DIR}/${name}_fuzzer.cc" ${ARGN}
            -o "${PROJECT_BINARY_DIR}/tests/fuzz_${name}"
    VERBATIM)
endfunction()
