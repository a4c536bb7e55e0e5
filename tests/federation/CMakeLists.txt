add_subdirectory(file)
add_subdirectory(sql)
weft_test(catalog_test SOURCES catalog_test.cpp LIBRARIES weft_federation)
