target_sources(weft_rdf PRIVATE
  boost_json.cpp
  delimited_writer.cpp
  graph_writer.cpp
  json_reader.cpp
  json_writer.cpp
  readable.cpp
  reader.cpp
  table_writer.cpp
  xml_reader.cpp
  xml_writer.cpp
)
target_link_libraries(weft_rdf PRIVATE EXPAT::EXPAT PkgConfig::UTF8PROC)
