add_executable(weft
  arguments.cpp
  commands.cpp
  export_command.cpp
  main.cpp
  output.cpp
  watcher.cpp
)
target_link_libraries(weft PRIVATE weft::weft CLI11::CLI11)
install(TARGETS weft)
