target_sources(weft_rdf PRIVATE
  ../iri.cpp
  date_time.cpp
  decimal.cpp
  duration.cpp
  floating.cpp
  number.cpp
  value.cpp
)
