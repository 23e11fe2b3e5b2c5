# One test for each file, so that they share the cores.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  string(REPLACE test_ python/ name ${name})
  add_test(NAME ${name} COMMAND "${BACON_PYTHON}" -B -m pytest -q -p no:cacheprovider -W error "${file}")
  bacon_test_environment(${name} "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()
set_tests_properties(python/wheel PROPERTIES LABELS long TIMEOUT 3600)
