target_sources(weft_federation PRIVATE
  fragment_server.cpp
  fragment_source.cpp
  page.cpp
  selection.cpp
)
