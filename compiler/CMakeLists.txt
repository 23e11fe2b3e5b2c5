find_package(fmt REQUIRED)
include_directories(.)
# Ops are built with designated initialisers that name only the fields they use.
add_compile_options(-Wno-missing-field-initializers)
# The compiler spends its time in Clang's libraries, so -O3 would only lengthen the build.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(../cmake/Clang.cmake)

add_subdirectory(messages)
add_subdirectory(syntax)
add_subdirectory(ir)
add_subdirectory(frontend)
add_subdirectory(analysis)
add_subdirectory(passes)
add_subdirectory(emit)
add_subdirectory(emit/wrapper)
add_subdirectory(machine)
add_subdirectory(lsp)
add_subdirectory(driver)
