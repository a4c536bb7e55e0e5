add_subdirectory(read)
weft_test(results_test SOURCES results_test.cpp LIBRARIES weft_rdf)
