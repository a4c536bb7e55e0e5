target_sources(weft_federation PRIVATE
  connection_pool.cpp
  direct_mapping.cpp
  driver.cpp
  estimate.cpp
  filter_pushdown.cpp
  mapped_database.cpp
  mapping_graph.cpp
  postgresql_driver.cpp
  postgresql_schema.cpp
  postgresql_url.cpp
  r2rml_reader.cpp
  raw_value.cpp
  scan_plan.cpp
  select.cpp
  solutions.cpp
  spelling.cpp
  sql_source.cpp
  sqlite_driver.cpp
  sqlite_schema.cpp
  term_search.cpp
  term_template.cpp
  unfolding.cpp
  unique_keys.cpp
)
target_link_libraries(weft_federation PRIVATE PkgConfig::PQ PkgConfig::UTF8PROC SQLite::SQLite3)
