# The build tree is laid out like an installation, so that `bacon` finds its parts in one way.

# What a host links after libbacon.a. It comes to depend only on the libraries that it uses.
set(BACON_LINK_FLAGS
    "-pthread -Wl,--push-state,--as-needed -lOpenCL -lpng -ljpeg -lOpenEXR -lcsv -lzip -ltinyobjloader -ltinygltf -lsleef -ldl -Wl,--pop-state")

file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/bacon")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/kernels" "${PROJECT_BINARY_DIR}/share/bacon/library" SYMBOLIC)

# Builds TARGET into FOLDER of the build tree, and installs it into FOLDER of the prefix.
function(bacon_place target folder)
  # A generator expression stops multi-configuration generators from adding a subfolder.
  set(place "$<1:${PROJECT_BINARY_DIR}/${folder}>")
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${place}" ARCHIVE_OUTPUT_DIRECTORY "${place}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS ${target} DESTINATION ${folder})
  endif()
endfunction()
