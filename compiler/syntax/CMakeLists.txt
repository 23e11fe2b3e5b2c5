find_package(BISON 3.8 REQUIRED)
bison_target(grammar ${PROJECT_SOURCE_DIR}/grammar/bacon.y ${CMAKE_CURRENT_BINARY_DIR}/grammar.cc
             COMPILE_FLAGS "-Wall -Werror --no-lines")
# Bison counts errors in a variable that it never reads.
set_property(SOURCE ${BISON_grammar_OUTPUTS} PROPERTY COMPILE_OPTIONS -Wno-unused-but-set-variable)

# The prelude and the kernel library go into the binary, so that it works wherever it is put.
set(library_root ${PROJECT_SOURCE_DIR}/runtime/kernels)
file(GLOB prelude CONFIGURE_DEPENDS prelude/*.bch ${PROJECT_SOURCE_DIR}/grammar/*)
file(GLOB_RECURSE library CONFIGURE_DEPENDS ${library_root}/*.bch)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${prelude} ${library})
set(rows "")
foreach(file IN LISTS prelude library)
  file(READ ${file} text)
  cmake_path(GET file FILENAME path)
  if(file IN_LIST library)
    file(RELATIVE_PATH path ${library_root} ${file})
  endif()
  string(APPEND rows "\n{\"${path}\", R\"embedded(${text})embedded\"},")
endforeach()
configure_file(embedded.cc.in embedded.cc @ONLY)

# The rewriting needs no Clang, so a fuzzer can build it alone.
add_library(bacon_rewriting OBJECT
  callees.cc fixes.cc foreign_qualifiers.cc gradients.cc helpers.cc islands.cc names.cc recovery.cc
  rewrite.cc scanner.cc spelling.cc tokens.cc
  ${BISON_grammar_OUTPUTS})
target_include_directories(bacon_rewriting PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(bacon_rewriting SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bacon_rewriting PUBLIC bacon_messages)

add_library(bacon_syntax STATIC
  clang_messages.cc describe.cc expansion_cost.cc foreign_names.cc inspect.cc library.cc misfits.cc
  parse.cc prelude.cc preprocess.cc watchdog.cc
  ${CMAKE_CURRENT_BINARY_DIR}/embedded.cc)
target_include_directories(bacon_syntax PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bacon_syntax PUBLIC bacon_messages bacon_clang PRIVATE bacon_rewriting)
# This only steers Clang, whose headers are slow to optimise. GCC 12 also sees a null `this` in them
# that cannot be.
target_compile_options(bacon_syntax PRIVATE $<$<CONFIG:Release>:-O1> -Wno-nonnull)
