target_sources(weft_federation PRIVATE
  grant.cpp
  granted_source.cpp
  graph_limit.cpp
  merged_graphs.cpp
  server_keys.cpp
)
