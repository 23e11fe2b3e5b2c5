# Builds share/bacon/editors/: the VS Code extension as bacon.vsix, and a runtime folder for Vim.
include(Words.cmake)

set(share "${PROJECT_BINARY_DIR}/share/bacon/editors")

file(GLOB_RECURSE vim_files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS vim/*)
foreach(file IN LISTS vim_files)
  string(REGEX REPLACE "\\.in$" "" name ${file})
  configure_file(${file} "${share}/${name}" @ONLY)
endforeach()

# A .vsix is a zip file: the extension's folder, and two files that describe it.
set(packed "")
file(GLOB vscode_files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/vscode" CONFIGURE_DEPENDS vscode/*)
foreach(file IN LISTS vscode_files)
  string(REGEX REPLACE "\\.in$" "" name extension/${file})
  string(REPLACE extension/extension.vsixmanifest extension.vsixmanifest name ${name})
  string(REPLACE extension/content_types.xml [Content_Types].xml name ${name})
  configure_file(vscode/${file} ${name} @ONLY)
  list(APPEND packed "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
add_custom_command(
  OUTPUT "${share}/bacon.vsix"
  COMMAND "${CMAKE_COMMAND}" -E tar cf "${share}/bacon.vsix" --format=zip -- ${packed}
  DEPENDS ${packed}
  VERBATIM)
add_custom_target(bacon_editors ALL DEPENDS "${share}/bacon.vsix")

install(DIRECTORY "${share}" DESTINATION share/bacon)
