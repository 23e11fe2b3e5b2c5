# Makes the target bacon_clang. Clang's own CMake package is passed over, because it has no version
# file and fails when any part of any version is only half installed.
set(BACON_CLANG_VERSION "" CACHE STRING "Major version of Clang's libraries; empty for the first found")
set(versions ${BACON_CLANG_VERSION})
if(NOT versions)
  foreach(version RANGE 15 30)
    list(APPEND versions ${version})
  endforeach()
endif()

# Outside Debian, the program often has no version in its name.
function(bacon_is_llvm_config_of_version result program)
  execute_process(COMMAND "${program}" --version OUTPUT_VARIABLE full_version ERROR_QUIET)
  if(NOT full_version MATCHES "^${version}\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

foreach(version IN LISTS versions)
  find_program(LLVM_CONFIG_${version} NAMES llvm-config-${version} llvm-config
               VALIDATOR bacon_is_llvm_config_of_version)
  if(LLVM_CONFIG_${version})
    execute_process(COMMAND ${LLVM_CONFIG_${version}} --includedir --libdir
                    OUTPUT_VARIABLE folders OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(REPLACE "\n" ";" folders "${folders}")
    list(POP_FRONT folders clang_headers clang_libraries)
    if(EXISTS "${clang_headers}/clang/Sema/Sema.h")
      find_library(CLANG_LIBRARY_${version} clang-cpp PATHS ${clang_libraries} NO_DEFAULT_PATH REQUIRED)
      find_library(LLVM_LIBRARY_${version} LLVM PATHS ${clang_libraries} NO_DEFAULT_PATH REQUIRED)
      add_library(bacon_clang INTERFACE)
      target_include_directories(bacon_clang SYSTEM INTERFACE ${clang_headers})
      target_link_libraries(bacon_clang INTERFACE ${CLANG_LIBRARY_${version}} ${LLVM_LIBRARY_${version}})
      return()
    endif()
  endif()
endforeach()
set(wanted "${BACON_CLANG_VERSION}")
if(NOT wanted)
  set(wanted "15 or later")
endif()
message(FATAL_ERROR "Bacon needs the libraries of Clang ${wanted}. "
                    "On Debian 12: apt-get install libclang-15-dev libclang-cpp15-dev llvm-15-dev")
