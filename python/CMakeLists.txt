# The package `bacon`. In a build tree, PYTHONPATH=BUILD/python finds it.
if(NOT SKBUILD AND NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE "${BACON_PYTHON}")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

set(package "${CMAKE_CURRENT_BINARY_DIR}/bacon")
Python_add_library(bacon_python MODULE WITH_SOABI
  native/assets.cc native/dlpack.cc native/kernel.cc native/module.cc native/types.cc native/values.cc)
add_dependencies(bacon_python bacon)
target_link_libraries(bacon_python PRIVATE pybind11::headers bacon_plugin_host)
target_compile_definitions(bacon_python PRIVATE BACON_VERSION="${PROJECT_VERSION}")
# Most of it only binds names, and more would double the time to compile it.
target_compile_options(bacon_python PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(bacon_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>" CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH_USE_LINK_PATH ON)

file(GLOB files CONFIGURE_DEPENDS bacon/*.py bacon/*.pyi bacon/py.typed)
file(MAKE_DIRECTORY "${package}")
foreach(file IN LISTS files ITEMS "${PROJECT_BINARY_DIR}/bin")
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS bacon_python DESTINATION .)
  install(FILES ${files} DESTINATION .)
  install(FILES _bacon_command.py DESTINATION "${SKBUILD_PLATLIB_DIR}")
endif()
