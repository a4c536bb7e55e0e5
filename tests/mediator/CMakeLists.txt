weft_test(mediator_test SOURCES mediator_test.cpp LIBRARIES weft::weft)
