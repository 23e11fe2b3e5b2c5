add_library(fuzz_values OBJECT values.cc)
target_link_libraries(fuzz_values PRIVATE bacon_plugin_host)
target_compile_options(fuzz_values PRIVATE -O1)

add_executable(compare compare.cc)
target_link_libraries(compare PRIVATE bacon_plugin_host fuzz_values)
target_compile_options(compare PRIVATE -O1)
add_dependencies(compare bacon)

set(quick fuzz.py --jobs 1 --shrink 0)
bacon_python_test(fuzz/default ${quick} --count 32 --batch 8 --rotate --groups 0.4
                  --variants simt simd4 simd8 simd16)
bacon_python_test(fuzz/cpu ${quick} --seed 400 --count 24 --variants cpu --groups 0.3)
bacon_python_test(fuzz/steps ${quick} --seed 500 --count 16 --variants cpu --groups 0 --shapes steps)
bacon_python_test(fuzz/slices ${quick} --seed 600 --count 6 --variants cpu --groups 0 --shapes slices)
bacon_python_test(fuzz/exact ${quick} --seed 100 --count 6 --variants cpu simd8 --flags=--exact)
foreach(checks skip off)
  bacon_python_test(fuzz/checks_${checks} ${quick} --seed 200 --count 8 --variants cpu simd8 --groups 0.5
                    --flags=--checks=${checks})
endforeach()
bacon_python_test(fuzz/gpu_barriers ${quick} --seed 300 --count 8 --groups 1 --oclgrind)
bacon_python_test(fuzz/long fuzz.py --count 300)
set_property(TEST fuzz/long PROPERTY LABELS long)
