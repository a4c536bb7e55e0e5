add_subdirectory(${PROJECT_SOURCE_DIR}/bench/operators bench)
weft_test(execops_test SOURCES operators_test.cpp LIBRARIES weft_execops)
