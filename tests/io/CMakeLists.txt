bacon_test(io_test SOURCES deep_pictures.cc headings.cc json.cc obj.cc pictures.cc saving.cc
                           scans.cc tables.cc
           LIBRARIES Bacon::Bacon)

add_executable(convert convert.cc)
target_link_libraries(convert PRIVATE Bacon::Bacon)
set_property(SOURCE convert.cc PROPERTY COMPILE_OPTIONS -O0)
bacon_python_test(io_numpy test_numpy.py $<TARGET_FILE:convert>)

set(runtime ${PROJECT_SOURCE_DIR}/runtime)
set(uninstrumented -I${runtime} -I${runtime}/include $<TARGET_FILE:bacon_runtime>
                   -lOpenCL -lpng -ljpeg -lOpenEXR -lcsv -lzip -ltinyobjloader -ltinygltf)
file(GLOB readers CONFIGURE_DEPENDS ${runtime}/io/*.cc ${runtime}/mesh/*.cc ${runtime}/scene/*.cc
     ${runtime}/scene/formats/*.cc)
list(FILTER readers EXCLUDE REGEX "/exr.cc$") # OpenEXR does all of its parsing.
bacon_fuzzer(files ${readers} ${uninstrumented})
bacon_fuzzer(arguments ${runtime}/run/arguments.cc ${runtime}/io/io.cc ${runtime}/io/files.cc
             ${runtime}/io/lines.cc ${runtime}/io/problem.cc ${runtime}/io/numbers.cc
             ${runtime}/io/json_read.cc ${uninstrumented})
