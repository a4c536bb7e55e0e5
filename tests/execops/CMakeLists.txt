weft_test(execops_test SOURCES operators_test.cpp large_inputs_test.cpp LIBRARIES weft_execops)

# The same tests under ThreadSanitizer. It has to see into the scheduler and the operators, and not into the rest.
get_target_property(async_sources weft_async SOURCES)
get_target_property(execops_sources weft_execops SOURCES)
list(REMOVE_ITEM async_sources tbb_executor.cpp)
list(TRANSFORM async_sources PREPEND ${PROJECT_SOURCE_DIR}/async/)
list(TRANSFORM execops_sources PREPEND ${PROJECT_SOURCE_DIR}/execops/)
add_executable(threads_test operators_test.cpp large_inputs_test.cpp ../async/async_test.cpp ${async_sources}
  ${execops_sources} ${PROJECT_SOURCE_DIR}/rdf/row_set.cpp ${PROJECT_SOURCE_DIR}/sparql/eval/accumulator.cpp)
# Boost.Asio's fences guard nothing of ours.
target_compile_options(threads_test PRIVATE -O1 -fsanitize=thread $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
target_link_options(threads_test PRIVATE -fsanitize=thread)
target_link_libraries(threads_test PRIVATE weft_federation GTest::gtest_main)
set_target_properties(threads_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME threads_test COMMAND threads_test --gtest_brief=1)
