bacon_test(io_test SOURCES json.cc obj.cc pictures.cc saving.cc tables.cc LIBRARIES Bacon::Bacon)

add_executable(convert convert.cc)
target_link_libraries(convert PRIVATE Bacon::Bacon)
set_property(SOURCE convert.cc PROPERTY COMPILE_OPTIONS -O0)
bacon_python_test(io_numpy test_numpy.py $<TARGET_FILE:convert>)

# libFuzzer comes with Clang, whichever compiler builds the rest.
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
file(GLOB readers CONFIGURE_DEPENDS ${runtime}/io/*.cc ${runtime}/mesh/*.cc)
add_custom_target(files_fuzzer
  COMMAND clang++-15 -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
          -D_GLIBCXX_ASSERTIONS -I${runtime} -I${runtime}/include ${readers}
          ${CMAKE_CURRENT_SOURCE_DIR}/files_fuzzer.cc $<TARGET_FILE:bacon_runtime>
          -lOpenCL -lpng -ljpeg -lcsv -ltinyobjloader -o fuzz_files
  VERBATIM)
