weft_test(sparql_test
  SOURCES suites_test.cpp
  LIBRARIES weft_sparql
)
