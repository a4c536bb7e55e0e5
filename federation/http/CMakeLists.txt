target_sources(weft_federation PRIVATE
  client.cpp
  fault.cpp
  source_request.cpp
  source_server.cpp
  spool.cpp
  throttle.cpp
  url.cpp
)
target_link_libraries(weft_federation PRIVATE CURL::libcurl)
target_compile_definitions(weft_federation PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
