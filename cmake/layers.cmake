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

# A program in bin/, made of one main file and a layer.
function(ranksight_program name main layer)
  add_executable(${name} ${main})
  target_link_libraries(${name} PRIVATE ${layer})
  install(TARGETS ${name})
endfunction()

# The reader in src/read/NAME, and the libraries that it alone uses.
function(ranksight_format name)
  ranksight_layer(read/${name} PUBLIC ranksight_read PRIVATE ${ARGN})
  target_link_libraries(ranksight_formats PUBLIC ranksight_read_${name})
endfunction()
