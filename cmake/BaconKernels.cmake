cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

# bacon_add_kernels(target Foo.bc ... [OPTIONS ...])
#
# Compiles the files into the target, links it with Bacon::Bacon, and lets it include "gen/Foo.hh".
# Paths, those among the options too, are relative to the current source folder.
function(bacon_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  if(NOT given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "bacon_add_kernels(${target}) names no .bc file")
  endif()
  set(root "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels")
  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    cmake_path(GET source STEM LAST_ONLY class)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE source_in_full)
    set(stem "${root}/gen/${class}")
    add_custom_command(
      OUTPUT "${stem}.cc" "${stem}.hh"
      COMMAND Bacon::compiler ${given_OPTIONS} -o "${root}/gen" --depfile "${stem}.d" -- "${source}"
      DEPENDS Bacon::compiler "${source_in_full}"
      DEPFILE "${stem}.d"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Compiling the kernels of ${class}"
      VERBATIM)
    target_sources(${target} PRIVATE "${stem}.cc" "${stem}.hh")
    # So that SETUP computes what the kernel says, whatever flags the target has.
    set_property(SOURCE "${stem}.cc" APPEND PROPERTY COMPILE_OPTIONS -fno-fast-math -ffp-contract=off)
  endforeach()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${root}>")
  # target_link_libraries would forbid the caller one of its two signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Bacon::Bacon)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Bacon::Bacon)
endfunction()

cmake_policy(POP)
