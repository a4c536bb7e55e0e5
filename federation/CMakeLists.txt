weft_library(weft_federation
  catalog.cpp
  federation.cpp
  quantities.cpp
  reply_cache.cpp
  secrets.cpp
  settings.cpp
  source.cpp
  source_kinds.cpp
  suggestion.cpp
)
target_link_libraries(weft_federation PUBLIC weft_async weft_rdf weft_sparql PRIVATE OpenSSL::Crypto tomlplusplus::tomlplusplus)

add_subdirectory(endpoint)
add_subdirectory(file)
add_subdirectory(http)
add_subdirectory(sql)
add_subdirectory(summary)
