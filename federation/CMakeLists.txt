weft_library(weft_federation
  catalog.cpp
  catalog_reader.cpp
  distinct_sink.cpp
  federation.cpp
  packed_term.cpp
  peer_files.cpp
  quantities.cpp
  repeat_filter.cpp
  reply_cache.cpp
  secrets.cpp
  sequential_file.cpp
  settings.cpp
  small_graph.cpp
  source.cpp
  source_kinds.cpp
  suggestion.cpp
)
target_link_libraries(weft_federation PUBLIC weft_async weft_rdf weft_sparql PRIVATE OpenSSL::Crypto PkgConfig::XXHASH tomlplusplus::tomlplusplus)

add_subdirectory(endpoint)
add_subdirectory(file)
add_subdirectory(fragments)
add_subdirectory(http)
add_subdirectory(sql)
add_subdirectory(summary)
add_subdirectory(view)
