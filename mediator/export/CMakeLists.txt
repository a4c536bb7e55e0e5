target_sources(weft_mediator PRIVATE
  compression.cpp
  export.cpp
  fetched_quads.cpp
  quad_writer.cpp
  repeat_filter.cpp
  running_export.cpp
)
target_link_libraries(weft_mediator PRIVATE PkgConfig::XXHASH PkgConfig::ZSTD ZLIB::ZLIB)
