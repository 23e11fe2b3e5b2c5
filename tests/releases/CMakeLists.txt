# Each release is named by its commit, and has a folder here.
set(releases 8847398)

function(release_test name release)
  bacon_python_test(releases/${release}/${name} ${ARGN} ${release})
  set_tests_properties(releases/${release}/${name} PROPERTIES SKIP_RETURN_CODE 77)
  if(name MATCHES "^long/")
    set_tests_properties(releases/${release}/${name} PROPERTIES LABELS long TIMEOUT 7200)
  endif()
endfunction()

foreach(release IN LISTS releases)
  foreach(part language examples manual)
    release_test(${part} ${release} programs_test.py changed ${part})
    release_test(long/${part} ${release} programs_test.py all ${part})
  endforeach()

  add_executable(stored_${release} ${release}/stored.cc)
  bacon_add_kernels(stored_${release} ${release}/Stored.bc)
  target_compile_options(stored_${release} PRIVATE -O0)
  add_test(NAME releases/${release}/files_load
           COMMAND stored_${release} check "${CMAKE_CURRENT_SOURCE_DIR}/${release}/files")
  bacon_test_environment(releases/${release}/files_load)
  add_test(NAME releases/${release}/host_compiles
           COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -Wall -Wextra -Werror -fsyntax-only
                   -I "${PROJECT_BINARY_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/${release}/host.cc")
  release_test(long/files_are_its_own ${release} files_test.py)
endforeach()
