find_package(Boost CONFIG REQUIRED COMPONENTS program_options)

add_executable(bacon
  command_line.cc compile.cc files.cc generate.cc installation.cc interrupts.cc machine_code.cc
  main.cc plugin.cc run.cc shared_library.cc watch.cc)
add_executable(Bacon::compiler ALIAS bacon)
target_link_libraries(bacon PRIVATE
  bacon_frontend bacon_lsp bacon_passes bacon_machine bacon_wrapper bacon_support Boost::program_options)
bacon_embed(bacon help.txt)
target_compile_definitions(bacon PRIVATE
  BACON_VERSION="${PROJECT_VERSION}" RUNTIME_LINK_FLAGS="${BACON_LINK_FLAGS}")
bacon_place(bacon bin)
