add_executable(weft-bench-operators in_memory.cpp)
target_link_libraries(weft-bench-operators PRIVATE weft_mediator)
