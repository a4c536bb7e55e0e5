add_executable(weft
  arguments.cpp
  commands.cpp
  export_command.cpp
  main.cpp
  output.cpp
  serve_command.cpp
  watcher.cpp
)
target_link_libraries(weft PRIVATE weft_server CLI11::CLI11)
install(TARGETS weft)
