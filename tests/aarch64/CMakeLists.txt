if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()
file(GLOB sample CONFIGURE_DEPENDS
  ../language/builtins/*.bc ../language/control/*.bc ../language/faults/*.bc ../language/kernels/*.bc
  ../language/list/*.bc ../language/reduce/*.bc ../language/values/*.bc)
add_test(NAME aarch64 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/under_qemu.sh" "${PROJECT_BINARY_DIR}" ${sample})
set_tests_properties(aarch64 PROPERTIES LABELS long TIMEOUT 3600)
