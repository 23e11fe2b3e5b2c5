bacon_test(ir_test SOURCES text_test.cc verify_test.cc LIBRARIES bacon_passes)
target_compile_options(ir_test PRIVATE -Wno-missing-field-initializers)
bacon_logs_messages(ir_test)

get_target_property(sources bacon_ir SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/compiler/ir/)
bacon_fuzzer(ir -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/compiler ${sources} -lfmt)
