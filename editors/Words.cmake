# Finds the language's words where the compiler does. For each kind, KIND_words has spaces between
# them, and KIND_pattern has `|`.

# bacon_find_words(kind file pattern): adds the words in the pattern's first group, at each match.
function(bacon_find_words kind file pattern)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${file}")
  file(READ "${PROJECT_SOURCE_DIR}/${file}" text)
  string(REGEX REPLACE "//[^\n]*" "" text "${text}")
  string(REGEX REPLACE "[][;]" "!" text "${text}") # CMake's lists cannot hold these.
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  if(NOT matches)
    message(FATAL_ERROR "${file} has no words of the kind '${kind}'")
  endif()
  list(TRANSFORM matches REPLACE "${pattern}" "\\1")
  string(REGEX MATCHALL "[^ ,;]+" words "${${kind}_words} ${matches}")
  list(FILTER words INCLUDE REGEX "^[A-Za-z][A-Za-z0-9_]*$")
  list(REMOVE_DUPLICATES words)
  list(JOIN words " " spaced)
  list(JOIN words "|" choices)
  set(${kind}_words "${spaced}" PARENT_SCOPE)
  set(${kind}_pattern "${choices}" PARENT_SCOPE)
endfunction()

set(name "([A-Za-z0-9_]+)")
foreach(kind statement declarer space operator value)
  string(TOUPPER ${kind} row)
  bacon_find_words(${kind} grammar/words.def "${row}\\(${name}\\)")
endforeach()
bacon_find_words(space grammar/bacon.y "%token [A-Z_]+ \"${name}\"")
bacon_find_words(section grammar/bacon.y "%token [A-Z_]+ \"${name}:\"")
bacon_find_words(directive grammar/bacon.y "%token [A-Z_]+ \"@${name}\"")
bacon_find_words(variable grammar/variables.def "VARIABLE\\(\\$${name}")
bacon_find_words(constant grammar/constants.def "\n[A-Z]+\\([^,\n]*, ([A-Z][A-Z0-9_]*),")
bacon_find_words(real grammar/constants.def "REAL\\(${name}")
bacon_find_words(function grammar/builtins.def "BUILTIN\\(${name}")
bacon_find_words(type grammar/keywords.def "TYPE\\(${name}\\)")

# The rest are declared in Bacon itself.
set(prelude compiler/syntax/prelude)
bacon_find_words(type ${prelude}/types.bch "\ntypedef ([^!]*)")
bacon_find_words(element ${prelude}/types.bch "VECTORS_OF\\(([a-z]+)\\)")
bacon_find_words(type ${prelude}/kernels.bch "\nCONTAINER\\(${name}")
bacon_find_words(type ${prelude}/kernels.bch "MARK\\(\"list\"\\) ${name}")
bacon_find_words(function compiler/syntax/summaries.def "SUMMARY\\(\"([a-z][^\"]*)\"")
