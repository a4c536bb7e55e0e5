weft_test(sparql_test
  SOURCES evaluation_test.cpp s_expression.cpp suites_test.cpp syntax_test.cpp values_test.cpp variable_set_test.cpp
  LIBRARIES weft_sparql
)
