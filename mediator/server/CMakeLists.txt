include(page/Embed.cmake)

add_library(weft_server STATIC
  admission.cpp
  authentication.cpp
  connection.cpp
  encoder.cpp
  http.cpp
  listener.cpp
  metrics.cpp
  negotiation.cpp
  protocol.cpp
  query_log.cpp
  response_body.cpp
  routes.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp
)
target_link_libraries(weft_server PUBLIC weft_mediator PRIVATE CURL::libcurl OpenSSL::Crypto PkgConfig::ZSTD ZLIB::ZLIB)
