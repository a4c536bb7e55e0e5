target_sources(weft_rdf PRIVATE
  ../iri.cpp
)
