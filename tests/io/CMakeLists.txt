bacon_test(io_test SOURCES json.cc obj.cc pictures.cc saving.cc tables.cc LIBRARIES Bacon::Bacon)

add_executable(convert convert.cc)
target_link_libraries(convert PRIVATE Bacon::Bacon)
set_property(SOURCE convert.cc PROPERTY COMPILE_OPTIONS -O0)
bacon_python_test(io_numpy test_numpy.py $<TARGET_FILE:convert>)

# libFuzzer comes with Clang, whichever compiler builds the rest. The sources that follow the name
# are instrumented; the remainder comes from the library.
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
function(fuzzer name)
  add_custom_target(${name}_fuzzer
    COMMAND clang++-15 -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
            -D_GLIBCXX_ASSERTIONS -I${runtime} -I${runtime}/include ${ARGN}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}_fuzzer.cc $<TARGET_FILE:bacon_runtime>
            -lOpenCL -lpng -ljpeg -lcsv -ltinyobjloader -o fuzz_${name}
    VERBATIM)
endfunction()

file(GLOB readers CONFIGURE_DEPENDS ${runtime}/io/*.cc ${runtime}/mesh/*.cc)
fuzzer(files ${readers})
fuzzer(arguments ${runtime}/run/arguments.cc ${runtime}/io/io.cc ${runtime}/io/files.cc
                 ${runtime}/io/numbers.cc ${runtime}/io/json_read.cc)
