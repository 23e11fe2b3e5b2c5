find_package(FastFloat REQUIRED)
find_package(JPEG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenEXR CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
target_sources(bacon_runtime PRIVATE ${sources})
target_link_libraries(bacon_runtime PRIVATE JPEG::JPEG OpenEXR::OpenEXR PNG::PNG ${CSV_LIBRARY}
                      ${ZIP_LIBRARY})
