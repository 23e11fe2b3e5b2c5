bacon_python_test(source_files source_files_test.py)
bacon_test(rewrite_test SOURCES rewrite_test.cc rewrite_fuzzer.cc LIBRARIES bacon_rewriting)

# libFuzzer comes with Clang, whichever compiler builds the rest.
set(syntax ${PROJECT_SOURCE_DIR}/compiler/syntax)
get_target_property(sources bacon_rewriting SOURCES)
list(TRANSFORM sources PREPEND ${syntax}/ REGEX "^[a-z_]+\\.cc$")
list(FILTER sources INCLUDE REGEX "\\.cc$")
add_custom_target(rewrite_fuzzer
  COMMAND clang++-15 -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
          -D_GLIBCXX_ASSERTIONS -I${PROJECT_SOURCE_DIR} -I${syntax}/.. -I${PROJECT_BINARY_DIR}/compiler/syntax
          ${sources} ${syntax}/../messages/diagnostics.cc ${CMAKE_CURRENT_SOURCE_DIR}/rewrite_fuzzer.cc
          -lfmt -o fuzz_rewriting
  DEPENDS bacon_rewriting VERBATIM)
