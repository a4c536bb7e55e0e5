weft_test(sql_source_test SOURCES sql_source_test.cpp LIBRARIES weft_federation SQLite::SQLite3)
