find_package(FastFloat REQUIRED)
find_package(JPEG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
target_sources(bacon_runtime PRIVATE ${sources})
target_link_libraries(bacon_runtime PRIVATE JPEG::JPEG PNG::PNG ${CSV_LIBRARY})
