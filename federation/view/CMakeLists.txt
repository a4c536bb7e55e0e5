target_sources(weft_federation PRIVATE
  derived_fetch.cpp
  implied_types.cpp
  rdfs_schema.cpp
  rewriting.cpp
  view.cpp
  view_source.cpp
  viewed_split.cpp
  vocabulary.cpp
)
