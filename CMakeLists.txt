cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 DESCRIPTION "Federated SPARQL query mediator" LANGUAGES CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
endif()

add_subdirectory(async)
add_subdirectory(rdf)
add_subdirectory(sparql)
add_subdirectory(federation)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_subdirectory(tests)
endif()
