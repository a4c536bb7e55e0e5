# What is installed beside the program, and the Debian package that `cpack` makes of it all.
include(CMakePackageConfigHelpers)

# The pkg-config names of what the library links to.
set(WEFT_REQUIRES expat fmt libcrypto libcurl libmariadb libpcre2-8 libpq libutf8proc libxxhash libzstd odbc sqlite3 tbb
  tomlplusplus zlib)

# The folders' libraries are installed as one.
get_property(objects GLOBAL PROPERTY WEFT_OBJECTS)
add_library(weft_archive STATIC ${objects})
set_target_properties(weft_archive PROPERTIES OUTPUT_NAME weft EXPORT_NAME weft LINKER_LANGUAGE CXX)
target_compile_features(weft_archive INTERFACE cxx_std_20)
target_link_libraries(weft_archive INTERFACE $<INSTALL_INTERFACE:$<LINK_ONLY:PkgConfig::WEFT_REQUIRES>>)
add_dependencies(weft weft_archive)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
set(pkgconfig_to_prefix ${CMAKE_INSTALL_PREFIX})
cmake_path(RELATIVE_PATH pkgconfig_to_prefix BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
list(JOIN WEFT_REQUIRES " " WEFT_REQUIRES)
foreach(name weft.pc weft.1 weftConfig.cmake)
  configure_file(packaging/${name}.in packaging/${name} @ONLY)
endforeach()
set(made ${PROJECT_BINARY_DIR}/packaging)
write_basic_package_version_file(${made}/weftConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS weft_archive EXPORT weftTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT weftTargets NAMESPACE weft:: DESTINATION ${cmake_folder})
install(FILES ${made}/weftConfig.cmake ${made}/weftConfigVersion.cmake DESTINATION ${cmake_folder})
install(FILES ${made}/weft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY include/weft TYPE INCLUDE)
install(FILES ${made}/weft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME weft)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN "*.db" EXCLUDE PATTERN ".*" EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The weft authors")
set(CPACK_PACKAGE_DESCRIPTION
  "One SPARQL query over endpoints, SQL databases and RDF files, as if they were\n\
one store. This is the command line, the server, and the C++ library. Programs\n\
that use the library need the suggested packages.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcurl4-gnutls-dev, libexpat1-dev, libfmt-dev, libmariadb-dev, libpcre2-dev, \
libpq-dev, libsqlite3-dev, libssl-dev, libtbb-dev, libtomlplusplus-dev, libutf8proc-dev, libxxhash-dev, libzstd-dev, \
pkgconf, unixodbc-dev, zlib1g-dev")
include(CPack)
