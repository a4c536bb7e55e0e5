weft_test(rdf_reader_test SOURCES reader_test.cpp LIBRARIES weft_rdf ZLIB::ZLIB)
