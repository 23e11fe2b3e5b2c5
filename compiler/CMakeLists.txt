find_package(fmt REQUIRED)
include_directories(.)
# Ops are built with designated initialisers that name only the fields they use.
add_compile_options(-Wno-missing-field-initializers)

include(../cmake/Clang.cmake)

add_subdirectory(messages)
add_subdirectory(ir)
