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

# As bacon_add_kernels, but the generated code is optimised, as a user's is, though the target is not.
function(bacon_test_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  bacon_add_kernels(${target} ${given_UNPARSED_ARGUMENTS} OPTIONS --verify ${given_OPTIONS})
  get_target_property(generated ${target} SOURCES)
  list(FILTER generated INCLUDE REGEX "/gen/[^/]*\\.cc$")
  set_property(SOURCE ${generated} APPEND PROPERTY COMPILE_OPTIONS -O2)
endfunction()

# bacon_test(name SOURCES ... [KERNELS ...] [OPTIONS ...] [LIBRARIES ...] [ENVIRONMENT ...] [ALSO_OPENCL])
#
# A GoogleTest program. It is one test to CTest, since a process's first device build is slow.
function(bacon_test name)
  cmake_parse_arguments(PARSE_ARGV 1 given ALSO_OPENCL "" "SOURCES;KERNELS;OPTIONS;LIBRARIES;ENVIRONMENT")
  add_executable(${name} ${given_SOURCES})
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${given_LIBRARIES})
  # Optimising GoogleTest's macros takes longer than it saves.
  target_compile_options(${name} PRIVATE -O0)
  if(given_KERNELS)
    bacon_test_kernels(${name} ${given_KERNELS} OPTIONS ${given_OPTIONS})
  endif()
  add_test(NAME ${name} COMMAND ${name})
  # To save a binary, PoCL compiles its kernel a second time. It has a cache of its own.
  set(environment BACON_CACHE_DIR=/dev/null ${given_ENVIRONMENT})
  bacon_test_environment(${name} ${environment})
  if(given_ALSO_OPENCL)
    # With the drivers hidden, the first can only be a test of machine code.
    bacon_test_environment(${name} OCL_ICD_VENDORS=/dev/null)
    foreach(variant simd simt)
      add_test(NAME ${name}/${variant} COMMAND ${name})
      bacon_test_environment(${name}/${variant} BACON_VARIANT=${variant} ${environment})
    endforeach()
  endif()
endfunction()

# bacon_python_test(name script [argument ...]): the script finds the build tree in $BACON_BUILD_DIR.
function(bacon_python_test name script)
  add_test(NAME ${name} COMMAND "${BACON_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  bacon_test_environment(${name} "BACON_BUILD_DIR=${PROJECT_BINARY_DIR}")
endfunction()

# bacon_logs_messages(test ...): what these tests give to `log_messages` counts for
# every_message_is_tested, which runs after them.
set(BACON_MESSAGE_LOG "${PROJECT_BINARY_DIR}/tests/messages.log")
function(bacon_logs_messages)
  set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT
    "BACON_MESSAGE_LOG=${BACON_MESSAGE_LOG}" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/runner")
  set_tests_properties(${ARGN} PROPERTIES FIXTURES_REQUIRED empty_message_log FIXTURES_SETUP message_log)
endfunction()
