target_sources(weft_mediator PRIVATE
  compression.cpp
  export.cpp
  fetched_quads.cpp
  quad_writer.cpp
  running_export.cpp
  viewed_quads.cpp
)
target_link_libraries(weft_mediator PRIVATE PkgConfig::ZSTD ZLIB::ZLIB)
