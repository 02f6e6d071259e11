# Makes the sources of the current folder the library ranksight_FOLDER (with _ for /), and sets `library` to that name.
# USES lists the folders of src whose headers it may include; lint holds it to that. LIBRARIES are seen by it alone.
function(ranksight_folder)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "USES;LIBRARIES")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / _ library ranksight_${folder})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  add_library(${library} STATIC ${sources})
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  # The probes lend only headers.
  list(FILTER arg_USES EXCLUDE REGEX "^probe")
  list(TRANSFORM arg_USES REPLACE / _)
  list(TRANSFORM arg_USES REPLACE "(.+)" "$<TARGET_NAME_IF_EXISTS:ranksight_\\1>")
  target_link_libraries(${library} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
  set(library ${library} PARENT_SCOPE)
endfunction()

# A program in bin/, made of one main file and the folder's library. It is installed in DESTINATION.
function(ranksight_program name main destination)
  add_executable(${name} ${main})
  target_link_libraries(${name} PRIVATE ${library})
  install(TARGETS ${name} DESTINATION ${destination})
endfunction()

# The text of FILE becomes the string_view ranksight::NAME in the folder's library. HEADER declares it.
function(ranksight_embed header name file)
  file(READ ${file} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
       "#include \"@header@\"\nconstexpr std::string_view ranksight::@name@ = R\"embedded(@text@)embedded\";\n")
  target_sources(${library} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
