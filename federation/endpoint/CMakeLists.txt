target_sources(weft_federation PRIVATE
  blank_node_split.cpp
  endpoint.cpp
  endpoint_source.cpp
  engine_services.cpp
  exact_doubles.cpp
  fan.cpp
  iri_table_reader.cpp
  paging.cpp
  probe.cpp
  profile.cpp
  pushdown.cpp
  request_form.cpp
  select.cpp
  shared_request.cpp
  whole_answer.cpp
)
