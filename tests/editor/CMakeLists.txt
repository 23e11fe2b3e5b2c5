# Debian has neither a client to drive the server nor a TextMate engine, so these come from PyPI.
set(tools "${CMAKE_CURRENT_BINARY_DIR}/tools")
add_test(NAME editor/tools COMMAND sh -ec [[
  "$0" -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check -r "$2"]]
  "${BACON_PYTHON}" "${tools}" "${CMAKE_CURRENT_SOURCE_DIR}/requirements.txt")
set_property(TEST editor/tools PROPERTY FIXTURES_SETUP editor_tools)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
# It needs programs that are not installed for it, so docs/testing.md says how to run it.
list(FILTER scripts EXCLUDE REGEX vscode_test)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REGEX REPLACE "(.*)_test" "editor/\\1" name ${name})
  add_test(NAME ${name} COMMAND "${tools}/bin/python" -B "${script}")
  bacon_test_environment(${name} "BACON_BUILD_DIR=${PROJECT_BINARY_DIR}")
  set_property(TEST ${name} PROPERTY FIXTURES_REQUIRED editor_tools)
endforeach()
