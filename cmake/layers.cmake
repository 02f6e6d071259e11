# The sources in FOLDER become the library ranksight_FOLDER (with _ for /), which may use only what it is given.
function(ranksight_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  string(REPLACE / _ target ranksight_${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# A program in bin/, made of one main file and a layer. It is installed in DESTINATION.
function(ranksight_program name main layer destination)
  add_executable(${name} ${main})
  target_link_libraries(${name} PRIVATE ${layer})
  install(TARGETS ${name} DESTINATION ${destination})
endfunction()

# The reader in src/read/NAME, and the libraries that it alone uses.
function(ranksight_format name)
  ranksight_layer(read/${name} PUBLIC ranksight_read PRIVATE ${ARGN})
  target_link_libraries(ranksight_formats PUBLIC ranksight_read_${name})
endfunction()

# The text of FILE becomes the string_view ranksight::NAME in TARGET. HEADER declares it.
function(ranksight_embed target header name file)
  file(READ ${file} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
       "#include \"@header@\"\nconstexpr std::string_view ranksight::@name@ = R\"embedded(@text@)embedded\";\n")
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
