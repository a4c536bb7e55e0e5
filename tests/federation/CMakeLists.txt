add_subdirectory(file)
