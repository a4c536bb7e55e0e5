target_sources(weft_federation PRIVATE
  iri_range.cpp
  summary.cpp
  summary_file.cpp
)
