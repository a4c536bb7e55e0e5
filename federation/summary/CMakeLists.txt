target_sources(weft_federation PRIVATE
  cache_file.cpp
  iri_range.cpp
  summarizer.cpp
  summary.cpp
  summary_file.cpp
  value_set.cpp
)
