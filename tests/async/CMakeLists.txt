weft_test(async_test SOURCES async_test.cpp LIBRARIES weft_async)
