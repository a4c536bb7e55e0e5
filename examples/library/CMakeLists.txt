cmake_minimum_required(VERSION 3.25)
project(weft_examples LANGUAGES CXX)

set(WEFT_GIT_URL "" CACHE STRING "Build weft from this repository, in place of using an installed one")

if(WEFT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_GIT_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(weft)
elseif(NOT TARGET weft::weft)
  find_package(weft 0.1 REQUIRED)
endif()

foreach(example run_query extend)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE weft::weft)
endforeach()
