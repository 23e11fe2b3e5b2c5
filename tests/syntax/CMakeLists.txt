bacon_python_test(source_files source_files_test.py)
bacon_python_test(source_limits limits_test.py)
bacon_logs_messages(source_files source_limits)
bacon_test(rewrite_test SOURCES rewrite_test.cc rewrite_fuzzer.cc LIBRARIES bacon_rewriting)

set(syntax ${PROJECT_SOURCE_DIR}/compiler/syntax)
get_target_property(sources bacon_rewriting SOURCES)
list(TRANSFORM sources PREPEND ${syntax}/ REGEX "^[a-z_]+\\.cc$")
list(FILTER sources INCLUDE REGEX "\\.cc$")
bacon_fuzzer(rewrite -I${PROJECT_SOURCE_DIR} -I${syntax}/.. -I${PROJECT_BINARY_DIR}/compiler/syntax
             ${sources} ${syntax}/../messages/diagnostics.cc -lfmt)
add_dependencies(rewrite_fuzzer bacon_rewriting)
