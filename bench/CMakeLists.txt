# Nothing here is built by default. bench/run provides the peers and builds what it needs.
set(peers ${PROJECT_BINARY_DIR}/peers)
set(task_size ELEMENTS_PER_TASK=128)
set(native -march=native -fopenmp)
set(CMAKE_BUILD_RPATH $ORIGIN) # For the libraries that `bench/run --pack` puts beside a program.

file(STRINGS /proc/cpuinfo has_avx512 REGEX avx512vl LIMIT_COUNT 1)
if(has_avx512)
  set(ispc_instructions avx512skx)
else()
  set(ispc_instructions avx2)
endif()

add_library(bench_harness STATIC harness/contest.cc)
target_include_directories(bench_harness PUBLIC . ..)
target_compile_definitions(bench_harness PUBLIC ${task_size})
target_link_libraries(bench_harness PUBLIC Bacon::Bacon)

add_custom_target(bench_headers) # All that a linter needs, with no peer.

function(offer_headers target)
  get_target_property(headers ${target} SOURCES)
  list(FILTER headers INCLUDE REGEX "\\.hh$")
  target_sources(bench_headers PRIVATE ${headers})
endfunction()

function(compile_ispc source lanes object)
  add_custom_command(OUTPUT ${object}
    COMMAND ${peers}/bin/ispc ${source} -o ${object} -O3 --pic --wno-perf
            --target=${ispc_instructions}-i32x${lanes} -Dpeer=peer_${lanes} -D${task_size}
            -I${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${source} harness/vector.isph
    VERBATIM)
endfunction()

# bacon_workload(NAME KERNELS Foo.bc ... [FLAGS ...] [LIBRARIES ...])
# Makes bench_NAME and bench_NAME_unchecked from NAME/main.cc, and NAME/peer.ispc if there is one.
function(bacon_workload name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "KERNELS;FLAGS;LIBRARIES")
  set(libraries bench_harness ${given_LIBRARIES})
  set(peer ${CMAKE_CURRENT_SOURCE_DIR}/${name}/peer.ispc)
  if(EXISTS ${peer})
    compile_ispc(${peer} 8 ${name}_8.o)
    compile_ispc(${peer} 16 ${name}_16.o)
    add_library(bench_${name}_peer STATIC ${name}_8.o ${name}_16.o)
    set_target_properties(bench_${name}_peer PROPERTIES LINKER_LANGUAGE C)
    list(APPEND libraries bench_${name}_peer)
  endif()

  foreach(target bench_${name} bench_${name}_unchecked)
    add_executable(${target} ${name}/main.cc)
    target_link_options(${target} PRIVATE ${given_FLAGS})
    target_link_libraries(${target} PRIVATE ${libraries})
  endforeach()
  set_source_files_properties(${name}/main.cc PROPERTIES COMPILE_OPTIONS "${given_FLAGS}")
  set_target_properties(bench_${name}_unchecked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  bacon_add_kernels(bench_${name} ${given_KERNELS})
  bacon_add_kernels(bench_${name}_unchecked ${given_KERNELS} OPTIONS --checks=off)
  offer_headers(bench_${name})
endfunction()

bacon_workload(algorithms KERNELS algorithms/Algorithms.bc FLAGS ${native})
bacon_workload(black_scholes KERNELS black_scholes/BlackScholes.bc FLAGS ${native})
bacon_workload(convolution KERNELS convolution/Convolution.bc FLAGS ${native})
bacon_workload(distance_field KERNELS distance_field/DistanceField.bc FLAGS ${native})
bacon_workload(mandelbrot KERNELS mandelbrot/Mandelbrot.bc FLAGS ${native})
bacon_workload(mesh KERNELS mesh/MeshRays.bc FLAGS ${native} LIBRARIES embree3)
bacon_workload(min_plus KERNELS min_plus/MinPlus.bc FLAGS ${native})
bacon_workload(n_body KERNELS n_body/NBody.bc FLAGS ${native})
bacon_workload(neighbours KERNELS neighbours/Neighbours.bc FLAGS ${native})
bacon_workload(path_tracer KERNELS path_tracer/PathTracer.bc FLAGS ${native})
bacon_workload(products KERNELS products/Products.bc ../examples/blocked_product/BlockedProduct.bc
               FLAGS ${native} LIBRARIES -L${peers}/lib -Wl,-rpath,${peers}/lib openblas)
bacon_workload(ray_hits KERNELS ../examples/ray_hits/RayHits.bc FLAGS ${native})
bacon_workload(rays KERNELS rays/Rays.bc FLAGS ${native} LIBRARIES embree3 bench_rays_without)
bacon_workload(reductions KERNELS reductions/Reductions.bc FLAGS ${native})
bacon_workload(scene_tracer KERNELS ../examples/scene_tracer/SceneTracer.bc
               FLAGS ${native} -ffast-math LIBRARIES embree3)
bacon_workload(small_calls KERNELS small_calls/SmallCalls.bc FLAGS ${native})
bacon_workload(streams KERNELS streams/Streams.bc FLAGS ${native})
bacon_workload(tensors KERNELS tensors/Tensors.bc FLAGS ${native} LIBRARIES bench_tensors_without)

add_library(bench_rays_without STATIC)
bacon_add_kernels(bench_rays_without rays/NoPackets.bc OPTIONS --disable=packets)
bacon_add_kernels(bench_rays_without rays/NoSquares.bc OPTIONS --disable=squares)
target_sources(bench_headers PRIVATE bench_rays_without_kernels/gen/NoPackets.hh
                                     bench_rays_without_kernels/gen/NoSquares.hh)

add_library(bench_tensors_without STATIC)
bacon_add_kernels(bench_tensors_without tensors/NoBatches.bc OPTIONS --disable=batches)
target_sources(bench_headers PRIVATE bench_tensors_without_kernels/gen/NoBatches.hh)

# These run on any x86-64 machine.
bacon_workload(bandwidth KERNELS bandwidth/Bandwidth.bc)
bacon_workload(clblast KERNELS products/Products.bc LIBRARIES clblast)
bacon_workload(opencl KERNELS ../examples/blocked_product/BlockedProduct.bc products/Products.bc
                              streams/Streams.bc)
bacon_workload(overheads KERNELS neighbours/Neighbours.bc products/Products.bc
                                 reductions/Reductions.bc streams/Streams.bc)
bacon_workload(setup_loops KERNELS setup_loops/SetupLoops.bc)
if(TARGET bacon_mpi)
  bacon_workload(cluster KERNELS cluster/Heat.bc path_tracer/PathTracer.bc products/Products.bc
                 LIBRARIES traffic)
endif()

add_executable(bench_loading loading/main.cc)
target_link_libraries(bench_loading PRIVATE bench_harness)

add_executable(bench_maths maths/main.cc)
set_source_files_properties(maths/main.cc PROPERTIES COMPILE_OPTIONS -march=native)
bacon_add_kernels(bench_maths maths/Maths.bc)
offer_headers(bench_maths)

file(GLOB pipelines CONFIGURE_DEPENDS pipelines/*.bc)
add_executable(bench_pipelines pipelines/main.cc)
add_executable(bench_pipelines_unfused pipelines/main.cc)
set_target_properties(bench_pipelines_unfused PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
bacon_add_kernels(bench_pipelines ${pipelines} OPTIONS --cpu=host)
bacon_add_kernels(bench_pipelines_unfused ${pipelines} OPTIONS --cpu=host --disable=fusion)
offer_headers(bench_pipelines)

include(everyday/everyday.cmake)
