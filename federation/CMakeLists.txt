weft_library(weft_federation
  source.cpp
)
target_link_libraries(weft_federation PUBLIC weft_async weft_rdf weft_sparql)

add_subdirectory(file)
add_subdirectory(sql)
