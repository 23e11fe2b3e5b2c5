bacon_test(mesh_test SOURCES tree.cc LIBRARIES Bacon::Bacon)

# With --exact, a query and a loop over every shape must find the same bits.
find_library(EMBREE_LIBRARY embree3 REQUIRED)
bacon_test(queries_test SOURCES queries.cc KERNELS Queries.bc OPTIONS --exact
           LIBRARIES ${EMBREE_LIBRARY} ALSO_OPENCL)
target_include_directories(queries_test PRIVATE ${PROJECT_SOURCE_DIR})
