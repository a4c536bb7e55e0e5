# Writes page_files.cpp, which holds the web page. Its editor is CodeMirror if npm can give that, and else a text area.
option(WEFT_EDITOR "Fetch the web page's editor with npm" ${PROJECT_IS_TOP_LEVEL})

set(page ${CMAKE_CURRENT_LIST_DIR})
set(packages ${CMAKE_CURRENT_BINARY_DIR}/editor)
set(codemirror ${packages}/node_modules/codemirror)

find_program(WEFT_NPM npm)
file(COPY ${page}/package.json ${page}/package-lock.json DESTINATION ${packages})
if(WEFT_EDITOR AND WEFT_NPM AND ${page}/package-lock.json IS_NEWER_THAN ${packages}/node_modules/.package-lock.json)
  execute_process(COMMAND ${WEFT_NPM} ci --ignore-scripts --prefer-offline --no-audit --no-fund --fetch-retries=0
    WORKING_DIRECTORY ${packages} TIMEOUT 60 OUTPUT_QUIET ERROR_QUIET)
endif()

set(entries "")
# embed(NAME FILE...): serves the files, one after another, as /NAME.
macro(embed name)
  string(APPEND entries "{\"/${name}\", R\"embedded(")
  foreach(file ${ARGN})
    file(READ ${file} content)
    string(APPEND entries "${content}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  string(APPEND entries ")embedded\"sv},\n")
endmacro()

foreach(name index.html page.css page.js dom.js editor.js plan.js table.js)
  embed(${name} ${page}/${name})
endforeach()
if(WEFT_EDITOR AND EXISTS ${codemirror}/lib/codemirror.js)
  embed(codemirror.js ${codemirror}/lib/codemirror.js ${codemirror}/mode/sparql/sparql.js
    ${codemirror}/addon/hint/show-hint.js ${codemirror}/addon/edit/matchbrackets.js)
  embed(codemirror.css ${codemirror}/lib/codemirror.css ${codemirror}/addon/hint/show-hint.css)
  install(FILES ${codemirror}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME LICENSE.codemirror)
else()
  message(STATUS "Without CodeMirror from npm, the web page has a plain text area")
  embed(codemirror.js)
  embed(codemirror.css)
endif()
configure_file(${page}/page_files.cpp.in page_files.cpp @ONLY)
