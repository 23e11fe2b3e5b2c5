set(runtime "${PROJECT_SOURCE_DIR}/runtime")
set(tests
  array/array_test.cc support/disk_cache_test.cc call/call_test.cc opencl/driver_test.cc
  launch/list_test.cc opencl/process_test.cc opencl/program_test.cc device/limits_test.cc
  call/threads_test.cc cpu/crew_test.cc cpu/trials_test.cc
  cpu/zeroing_test.cc support/processor_test.cc)

# These tests see the runtime's private headers.
add_library(runtime_insides INTERFACE)
target_include_directories(runtime_insides INTERFACE "${runtime}" "${runtime}/include")
target_compile_definitions(runtime_insides INTERFACE CL_TARGET_OPENCL_VERSION=120)
find_package(OpenCL REQUIRED)
target_link_libraries(runtime_insides INTERFACE OpenCL::OpenCL ${CMAKE_DL_LIBS})

add_library(kernels_by_hand STATIC kernels.cc)
target_link_libraries(kernels_by_hand PUBLIC bacon_runtime)

find_path(OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
bacon_test(opencv_test SOURCES array/opencv_test.cc LIBRARIES bacon_runtime "${OPENCV_CORE}")
target_include_directories(opencv_test SYSTEM PRIVATE "${OPENCV_INCLUDE}")

bacon_test(opencl_test SOURCES opencl/bridge_test.cc LIBRARIES kernels_by_hand OpenCL::OpenCL)
bacon_test(runtime_test SOURCES ${tests} LIBRARIES kernels_by_hand runtime_insides)
bacon_test(generated_test SOURCES opencl/modest_device_test.cc launch/printing_test.cc
           KERNELS opencl/Demanding.bc launch/Printing.bc OPTIONS --exact
           LIBRARIES runtime_insides ENVIRONMENT BACON_DEVICE=opencl BACON_TRANSFERS=copy)
add_test(NAME generated_test/cpu COMMAND generated_test --gtest_filter=Printing.*:-*AreLost)
bacon_test_environment(generated_test/cpu BACON_DEVICE=cpu)
bacon_test(queued_test SOURCES opencl/queued_test.cc KERNELS opencl/Queued.bc OPTIONS --cpu=none
           LIBRARIES runtime_insides ENVIRONMENT BACON_VARIANT=simt BACON_TRANSFERS=copy)
add_test(NAME queued_test/oclgrind
         COMMAND "${PROJECT_SOURCE_DIR}/tests/under_oclgrind.sh" $<TARGET_FILE:queued_test>
                 --gtest_filter=Queued.*)
bacon_test_environment(queued_test/oclgrind)
set_property(TEST queued_test/oclgrind PROPERTY LABELS long)
bacon_test(cpu_test SOURCES cpu/device_test.cc KERNELS cpu/OnCpu.bc OPTIONS --exact
           ENVIRONMENT BACON_DEVICE=cpu BACON_THREADS=3)
bacon_test(line_buffers_test SOURCES steps/line_buffers_test.cc KERNELS steps/Stages.bc
           ENVIRONMENT BACON_DEVICE=cpu BACON_THREADS=3)

add_executable(old_host call/old_host.cc call/old_array_host.cc)
# Each file tests what its own includes give it.
set_target_properties(old_host PROPERTIES CXX_STANDARD 17 UNITY_BUILD OFF)
target_link_libraries(old_host PRIVATE kernels_by_hand)
add_test(NAME old_host COMMAND old_host)
bacon_test_environment(old_host)

# Once more with the transfers that a GPU needs.
set(transfer_tests Transfers.*:Call.*:View.*:Aliasing.*:Fault.*:List.*:Threads.*:Fork.*:Driver.Gets*)
add_test(NAME runtime_test/transfers COMMAND runtime_test --gtest_filter=${transfer_tests})
add_test(NAME opencl_test/transfers COMMAND opencl_test --gtest_filter=OpenCL.Runs*)
add_test(NAME old_host/transfers COMMAND old_host)
foreach(test runtime_test opencl_test old_host)
  bacon_test_environment(${test}/transfers BACON_TRANSFERS=copy)
endforeach()
set_tests_properties(old_host old_host/transfers PROPERTIES PASS_REGULAR_EXPRESSION "read after main")

# All that a call runs, and its tests, compiled again under a sanitizer. That inflates what
# Footprint measures.
function(sanitized_test name sanitizers)
  set(patterns support array device cpu opencl launch steps cluster call)
  list(TRANSFORM patterns REPLACE ".+" "${runtime}/\\0/*.cc")
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources} kernels.cc ${ARGN})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP runtime)
  target_compile_options(${name} PRIVATE
    -O0 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizers})
  target_link_libraries(${name} PRIVATE GTest::gtest_main runtime_insides)
  set(filter_none -Footprint.*:Cache.Spares*)
  set(filter_copy ${transfer_tests}-*TenThousand*)
  foreach(transfers none copy)
    # GCC 12's sanitizers fail to start under the wide address randomisation of recent kernels.
    add_test(NAME ${name}/${transfers} COMMAND
      setarch --addr-no-randomize $<TARGET_FILE:${name}> --gtest_filter=${filter_${transfers}})
    # Its leak checker also crashes, now and then, on a driver's thread-local storage.
    bacon_test_environment(${name}/${transfers} BACON_TRANSFERS=${transfers}
      ASAN_OPTIONS=intercept_tls_get_addr=0
      "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/driver_leaks.txt'")
  endforeach()
endfunction()

if(BACON_SANITIZED_TESTS)
  sanitized_test(runtime_asan address,undefined ${tests})
  sanitized_test(runtime_tsan thread call/threads_test.cc cpu/crew_test.cc)
endif()

set(parsers ${runtime}/array/array.cc ${runtime}/array/extents.cc ${runtime}/array/text.cc
            ${runtime}/support/disk_cache.cc)
bacon_fuzzer(input -DCL_TARGET_OPENCL_VERSION=120 -I${runtime} -I${runtime}/include ${parsers}
             $<TARGET_FILE:bacon_runtime> -lOpenCL)
