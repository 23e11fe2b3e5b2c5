cmake_minimum_required(VERSION 3.25)
project(Bacon VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Compiles plain kernels to fast, safe C++ classes that run on OpenCL")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # It misfires on `"text" + std::string()`: GCC's bug 105329.
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  include(CTest)
elseif(NOT CMAKE_BUILD_TYPE)
  # A project that names no build type still wants its kernels compiled and launched quickly.
  add_compile_options(-O2)
endif()

include(cmake/BaconKernels.cmake)
include(cmake/Embed.cmake)
include(cmake/Layout.cmake)
add_subdirectory(compiler)
add_subdirectory(runtime)
add_subdirectory(runtime/run)
add_custom_target(bacon_tools)
add_dependencies(bacon_tools bacon bacon-run)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
  if(BUILD_TESTING)
    include(cmake/Testing.cmake)
    add_subdirectory(tests)
  endif()
endif()
