add_subdirectory(file)
add_subdirectory(sql)
