add_library(bacon_run OBJECT arguments.cc command.cc)
target_link_libraries(bacon_run PUBLIC bacon_plugin_host)

add_executable(bacon-run main.cc)
target_link_libraries(bacon-run PRIVATE bacon_run)
bacon_place(bacon-run libexec/bacon)

find_package(MPI COMPONENTS C)
if(MPI_FOUND)
  # MPI's C interface, without the C++ bindings that its header would bring in.
  add_library(bacon_mpi INTERFACE)
  target_link_libraries(bacon_mpi INTERFACE MPI::MPI_C)
  target_compile_definitions(bacon_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

  add_executable(bacon-run-mpi mpi_main.cc)
  target_link_libraries(bacon-run-mpi PRIVATE bacon_run bacon_mpi)
  bacon_place(bacon-run-mpi libexec/bacon)
endif()
