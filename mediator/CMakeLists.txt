weft_library(weft_mediator
  analysis.cpp
  blank_disguise.cpp
  catalog.cpp
  engine.cpp
  explanation.cpp
  format.cpp
  hints.cpp
  late_service.cpp
  mediator.cpp
  operator_tree.cpp
  own_source.cpp
  plan_loop.cpp
  plan_trial.cpp
  query_sources.cpp
  range_offer.cpp
  rdf_xml_writer.cpp
  results.cpp
  running_query.cpp
  scheduler.cpp
  source_memory.cpp
  statistics_json.cpp
  stored_findings.cpp
  survey.cpp
  terms.cpp
  totals.cpp
)
target_link_libraries(weft_mediator PUBLIC weft_execops weft_planner PRIVATE OpenSSL::Crypto)
target_compile_definitions(weft_mediator PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

# What a project that holds weft's sources links to. It sees the public headers alone.
add_library(weft_api INTERFACE)
target_include_directories(weft_api INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(weft_api INTERFACE cxx_std_20)
target_link_libraries(weft_api INTERFACE $<LINK_ONLY:weft_mediator>)
add_library(weft::weft ALIAS weft_api)

add_subdirectory(cli)
add_subdirectory(export)
add_subdirectory(server)
