target_sources(weft_federation PRIVATE
  dictionary.cpp
  file_list.cpp
  file_source.cpp
  id_pattern.cpp
  join_cursor.cpp
  join_plan.cpp
  memory_source.cpp
  quad_store.cpp
  quad_table.cpp
  store_source.cpp
)
