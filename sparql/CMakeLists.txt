weft_library(weft_sparql
  algebra.cpp
  expression.cpp
  traversal.cpp
  variable_set.cpp
)
target_link_libraries(weft_sparql PUBLIC weft_rdf)
