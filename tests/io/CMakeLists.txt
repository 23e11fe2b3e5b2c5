bacon_test(io_test SOURCES json.cc obj.cc pictures.cc saving.cc tables.cc LIBRARIES Bacon::Bacon)

add_executable(convert convert.cc)
target_link_libraries(convert PRIVATE Bacon::Bacon)
set_property(SOURCE convert.cc PROPERTY COMPILE_OPTIONS -O0)
bacon_python_test(io_numpy test_numpy.py $<TARGET_FILE:convert>)
