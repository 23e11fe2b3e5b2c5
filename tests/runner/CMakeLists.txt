set(header "${CMAKE_CURRENT_BINARY_DIR}/precompiled.hh")
configure_file(precompiled.hh "${header}" COPYONLY)
add_custom_command(
  OUTPUT "${header}.gch"
  COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17
          -I "${PROJECT_BINARY_DIR}/include" -MD -MF "${header}.d" -x c++-header "${header}" -o "${header}.gch"
  DEPENDS "${header}"
  DEPFILE "${header}.d"
  VERBATIM)
add_custom_target(precompiled_runtime DEPENDS "${header}.gch")

add_executable(language_test cases.cc expectations.cc literal.cc main.cc values.cc)
add_dependencies(language_test bacon precompiled_runtime)
set_target_properties(language_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_include_directories(language_test PRIVATE "${PROJECT_SOURCE_DIR}/compiler")
target_link_libraries(language_test PRIVATE bacon_plugin_host)
target_compile_options(language_test PRIVATE -O0 -Wno-missing-field-initializers)
target_compile_definitions(language_test PRIVATE
  BACON_PROGRAM="${PROJECT_BINARY_DIR}/bin/bacon" CXX_PROGRAM="${CMAKE_CXX_COMPILER}"
  RUNTIME_HEADERS="${PROJECT_BINARY_DIR}/include" PRECOMPILED_HEADER="${header}" TEST_CACHE="${BACON_TEST_CACHE}")

set(tests "${PROJECT_SOURCE_DIR}/tests")
file(GLOB_RECURSE files RELATIVE "${tests}" CONFIGURE_DEPENDS "${tests}/language/*.bc")
foreach(file IN LISTS files)
  cmake_path(REMOVE_EXTENSION file LAST_ONLY OUTPUT_VARIABLE name)
  add_test(NAME "${name}" COMMAND language_test "${tests}/${file}")
  if(name MATCHES "^language/long/")
    set_property(TEST "${name}" PROPERTY LABELS long)
  endif()
endforeach()

list(TRANSFORM files PREPEND "${tests}/")
list(FILTER files EXCLUDE REGEX "/tests/language/long/")

# No CPU's driver is given the barriers with which a GPU combines results.
add_test(NAME reduce/oclgrind COMMAND "${tests}/under_oclgrind.sh" $<TARGET_FILE:language_test>
         "${tests}/language/reduce/on_a_device.bc")

set(sanitized "${PROJECT_BINARY_DIR}/sanitized")
add_test(NAME sanitized_compiler COMMAND "${CMAKE_CTEST_COMMAND}"
  --build-and-test "${PROJECT_SOURCE_DIR}" "${sanitized}" --build-generator "${CMAKE_GENERATOR}"
  --build-target bacon --build-noclean
  --build-options -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
    "-DBACON_CLANG_VERSION=${BACON_CLANG_VERSION}"
    "-DCMAKE_CXX_FLAGS=-g1 -DNDEBUG -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all"
  # GCC 12's sanitizers fail to start under the wide address randomisation of recent kernels.
  --test-command setarch --addr-no-randomize $<TARGET_FILE:language_test> ${files})
# Status 1 would pass for a refusal. Clang's headers poison memory that its uninstrumented libraries
# then hand out.
set_tests_properties(sanitized_compiler PROPERTIES LABELS long TIMEOUT 7200 ENVIRONMENT
  "BACON_COMPILER=${sanitized}/bin/bacon;ASAN_OPTIONS=exitcode=70:allow_user_poisoning=0;UBSAN_OPTIONS=exitcode=70")

add_test(NAME empty_message_log COMMAND "${CMAKE_COMMAND}" -E rm -f "${BACON_MESSAGE_LOG}")
set_property(TEST empty_message_log PROPERTY FIXTURES_SETUP empty_message_log)
bacon_python_test(every_message_is_tested every_message_test.py "${BACON_MESSAGE_LOG}")
set_property(TEST every_message_is_tested PROPERTY FIXTURES_REQUIRED message_log)
