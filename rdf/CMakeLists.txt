weft_library(weft_rdf
  arena.cpp
  batch.cpp
  delivered_rows.cpp
  escape.cpp
  row_encoding.cpp
  row_set.cpp
  temporary_file.cpp
  term.cpp
  terminal.cpp
  unicode.cpp
)
target_link_libraries(weft_rdf PRIVATE PkgConfig::XXHASH)

add_subdirectory(read)
add_subdirectory(results)
add_subdirectory(xsd)
