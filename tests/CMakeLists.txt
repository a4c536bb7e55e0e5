find_package(GTest REQUIRED)

# weft_test(NAME SOURCES... LIBRARIES...): one GoogleTest program, run by ctest as NAME.
function(weft_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE ${TEST_LIBRARIES} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

add_subdirectory(async)
add_subdirectory(rdf)
add_subdirectory(sparql)
add_subdirectory(federation)
add_subdirectory(execops)
add_subdirectory(mediator)
add_subdirectory(driver)
