# The one library that hosts link. A host pulls in only the folders that it uses.
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

add_library(bacon_runtime STATIC)
set_target_properties(bacon_runtime PROPERTIES
  OUTPUT_NAME bacon POSITION_INDEPENDENT_CODE ON BACON_UNITY_BY_FOLDER ON)
add_library(Bacon::Bacon ALIAS bacon_runtime)
bacon_place(bacon_runtime lib)
target_compile_features(bacon_runtime INTERFACE cxx_std_17)
target_include_directories(bacon_runtime
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(bacon_runtime PRIVATE CL_TARGET_OPENCL_VERSION=120)
# Or no function could be inlined, and a small call would take a tenth longer.
target_compile_options(bacon_runtime PRIVATE -fno-semantic-interposition)
target_link_libraries(bacon_runtime PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
# The kernels' machine code calls it. glibc's vector functions come with libm.
target_link_libraries(bacon_runtime INTERFACE ${SLEEF_LIBRARY})

file(GLOB sources CONFIGURE_DEPENDS array/*.cc device/*.cc cpu/*.cc opencl/*.cc launch/*.cc
  steps/*.cc cluster/*.cc call/*.cc)
target_sources(bacon_runtime PRIVATE ${sources})

add_subdirectory(support)
add_subdirectory(io)
add_subdirectory(mesh)
add_subdirectory(scene)
