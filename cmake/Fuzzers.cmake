set(BACON_FUZZER_FLAGS -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
    CACHE STRING "Flags for the libFuzzer targets")

# bacon_fuzzer(name word...): the target NAME_fuzzer builds tests/fuzz_NAME from NAME_fuzzer.cc and
# the words: .cc files to instrument, -I and -D flags, and libraries.
function(bacon_fuzzer name)
  # libFuzzer comes with Clang, whichever compiler builds the rest.
  set(clang clang++-15 -std=c++20 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer ${BACON_FUZZER_FLAGS})
  set(folders "")
  set(flags "")
  set(libraries "")
  foreach(word IN ITEMS "${CMAKE_CURRENT_SOURCE_DIR}/${name}_fuzzer.cc" ${ARGN})
    if(word MATCHES "^-[ID]")
      list(APPEND flags "${word}")
    elseif(word MATCHES "\\.cc$")
      cmake_path(GET word PARENT_PATH folder)
      file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${folder}")
      string(MAKE_C_IDENTIFIER "${folder}" folder)
      list(APPEND folders ${folder})
      string(APPEND includes_of_${folder} "#include \"${word}\"\n")
    else()
      list(APPEND libraries "${word}")
    endif()
  endforeach()

  list(REMOVE_DUPLICATES folders)
  set(objects "")
  foreach(folder IN LISTS folders)
    set(unit "${CMAKE_CURRENT_BINARY_DIR}/${name}_fuzzer_units/${folder}")
    file(GENERATE OUTPUT "${unit}.cc" CONTENT "${includes_of_${folder}}")
    add_custom_command(OUTPUT "${unit}.o"
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${clang} ${flags} -MD -MF "${unit}.d" -c "${unit}.cc" -o "${unit}.o"
      DEPENDS "${unit}.cc" DEPFILE "${unit}.d" VERBATIM)
    list(APPEND objects "${unit}.o")
  endforeach()

  # A library may hold the instrumented files too, in one object with others that are needed.
  set(program "${PROJECT_BINARY_DIR}/tests/fuzz_${name}")
  set(built_libraries ${libraries})
  list(FILTER built_libraries INCLUDE REGEX TARGET_FILE)
  add_custom_command(OUTPUT "${program}"
    COMMAND ${clang} -Wl,--allow-multiple-definition ${objects} ${libraries} -o "${program}"
    DEPENDS ${objects} ${built_libraries} VERBATIM)
  add_custom_target(${name}_fuzzer DEPENDS "${program}")

  if(BACON_SANITIZED_TESTS)
    set_property(TARGET ${name}_fuzzer PROPERTY EXCLUDE_FROM_ALL OFF)
    add_test(NAME fuzzers/${name} COMMAND setarch --addr-no-randomize "${program}" -seed=1 -runs=200)
    bacon_test_environment(fuzzers/${name} "BACON_CACHE_DIR=${BACON_TEST_CACHE}/${name}_fuzzer")
  endif()
endfunction()
