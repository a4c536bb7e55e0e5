target_sources(weft_federation PRIVATE
  summary.cpp
  summary_file.cpp
)
