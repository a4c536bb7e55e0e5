add_executable(weft-driver driver.cpp)
target_link_libraries(weft-driver PRIVATE weft::weft)
