add_executable(compare compare.cc values.cc)
target_link_libraries(compare PRIVATE bacon_plugin_host)
target_compile_options(compare PRIVATE -O1)
add_dependencies(compare bacon precompiled_runtime)

bacon_python_test(fuzz fuzz.py --count 24 --batch 6 --rotate --jobs 1 --shrink 0)
bacon_python_test(fuzz/long fuzz.py --count 300)
set_property(TEST fuzz/long PROPERTY LABELS long)
