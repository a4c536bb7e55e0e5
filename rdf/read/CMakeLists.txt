target_sources(weft_rdf PRIVATE
  document.cpp
  input_file.cpp
  rdf_xml_parser.cpp
  reader.cpp
  turtle_parser.cpp
  turtle_scanner.cpp
  xml_events.cpp
  xml_literal.cpp
)
target_link_libraries(weft_rdf PRIVATE EXPAT::EXPAT PkgConfig::UTF8PROC PkgConfig::ZSTD ZLIB::ZLIB)
