bacon_test(verify_test SOURCES verify_test.cc LIBRARIES bacon_emit)
target_compile_options(verify_test PRIVATE -Wno-missing-field-initializers)
