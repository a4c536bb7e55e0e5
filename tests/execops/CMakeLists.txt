weft_test(execops_test SOURCES operators_test.cpp LIBRARIES weft_execops)
