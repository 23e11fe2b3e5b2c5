# bench_everyday, and bench_everyday_without, which lacks the optimisation BACON_BENCH_WITHOUT.
set(everyday_families Algebra Stencils Images Signals Learning Statistics Sparse Graphs Particles
                      Hashing Rays)

foreach(family IN LISTS everyday_families)
  string(TOLOWER ${family} stem)
  list(APPEND everyday_kernels everyday/${family}.bc everyday/held_out/HeldOut${family}.bc)
  list(APPEND everyday_tables everyday/${stem}.cc everyday/held_out/${stem}.cc)
endforeach()
list(APPEND everyday_kernels everyday/Shapes.bc)
list(APPEND everyday_tables everyday/shapes.cc everyday/loop_shapes.cc)

# The tables include copies of the classes' headers, which change only when their text does. So a
# new compiler leaves the peers as they are. This target is never built: it only has the rules for
# those headers, which come far sooner without machine code, and are all that a linter needs.
add_library(bench_everyday_classes OBJECT)
set_target_properties(bench_everyday_classes PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
bacon_add_kernels(bench_everyday_classes ${everyday_kernels} everyday/PlainShapes.bc
                  OPTIONS --cpu=none)
get_target_property(everyday_generated bench_everyday_classes SOURCES)
list(FILTER everyday_generated INCLUDE REGEX "\\.hh$")
set(everyday_include ${CMAKE_CURRENT_BINARY_DIR}/everyday_include)
foreach(header IN LISTS everyday_generated)
  cmake_path(GET header FILENAME name)
  add_custom_command(OUTPUT ${everyday_include}/gen/${name}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${header} ${everyday_include}/gen/${name}
    DEPENDS ${header} COMMENT "Comparing ${name}" VERBATIM)
  list(APPEND everyday_headers ${everyday_include}/gen/${name})
endforeach()
add_custom_target(bench_everyday_headers DEPENDS ${everyday_headers})
add_dependencies(bench_headers bench_everyday_headers)

# In batches, since each table would otherwise spend most of its time on the same headers.
add_library(bench_everyday_tables OBJECT ${everyday_tables})
set_target_properties(bench_everyday_tables PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
target_compile_options(bench_everyday_tables PRIVATE -O3 -ffast-math ${native})
target_include_directories(bench_everyday_tables PRIVATE . ${everyday_include})
target_link_libraries(bench_everyday_tables PRIVATE Bacon::Bacon)
add_dependencies(bench_everyday_tables bench_everyday_headers)

# Without -ffast-math, under which the check could not see a NaN.
add_library(bench_everyday_driver STATIC everyday/driver/check.cc everyday/driver/data.cc
                                         everyday/driver/main.cc everyday/driver/row.cc)
set_target_properties(bench_everyday_driver PROPERTIES UNITY_BUILD ON)
target_include_directories(bench_everyday_driver PRIVATE .)
target_link_libraries(bench_everyday_driver
                      PUBLIC Bacon::Bacon -fopenmp -L${peers}/lib -Wl,-rpath,${peers}/lib openblas)
foreach(lanes 8 16)
  foreach(stem rays held_out/rays)
    string(MAKE_C_IDENTIFIER everyday_${stem}_${lanes} object)
    compile_ispc(${CMAKE_CURRENT_SOURCE_DIR}/everyday/${stem}.ispc ${lanes} ${object}.o)
    add_custom_command(OUTPUT ${object}.o APPEND DEPENDS everyday/rays.isph)
    target_sources(bench_everyday_driver PRIVATE ${object}.o)
  endforeach()
endforeach()

add_library(bench_everyday_plain STATIC)
set_target_properties(bench_everyday_plain PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(left_out short_rows few_columns few_instances periods flat diagonals spans channels
             shared_loops loop_axis forward masks in_place ends known_steps tallies unfuse
             narrow_tables narrow few_slots stagger seams long_windows counts nests
             abreast run_time_steps distances tables windows transpose lift overlaps
             plain_loops neighbours reciprocals)
list(TRANSFORM left_out PREPEND --disable=)
bacon_add_kernels(bench_everyday_plain everyday/PlainShapes.bc OPTIONS ${left_out})
target_link_libraries(bench_everyday_tables INTERFACE bench_everyday_plain)

add_library(bench_everyday_kernels STATIC)
set_target_properties(bench_everyday_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
bacon_add_kernels(bench_everyday_kernels ${everyday_kernels})
add_executable(bench_everyday)
target_link_libraries(bench_everyday
                      PRIVATE bench_everyday_tables bench_everyday_kernels bench_everyday_driver)

# One folder serves all names, so that the caches spare the files which a name does not change.
set(BACON_BENCH_WITHOUT jam CACHE STRING "The optimisation that bench/run --without leaves out")
mark_as_advanced(BACON_BENCH_WITHOUT)
add_executable(bench_everyday_without)
set_target_properties(bench_everyday_without PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(bench_everyday_without PRIVATE bench_everyday_tables bench_everyday_driver)
target_link_options(bench_everyday_without PRIVATE -s)
bacon_add_kernels(bench_everyday_without ${everyday_kernels}
                  OPTIONS --cpu=host --disable=${BACON_BENCH_WITHOUT})
