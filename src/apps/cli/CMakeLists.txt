ranksight_folder(USES analysis apps/serve base export fabric formats graph guard model read render store verdict views
                 LIBRARIES CLI11::CLI11)
target_compile_definitions(${library} PRIVATE RANKSIGHT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
ranksight_program(ranksight main.cpp bin)

set(manual ${PROJECT_BINARY_DIR}/manual)
add_executable(write_manual manual_main.cpp)
set_target_properties(write_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${manual})
target_link_libraries(write_manual PRIVATE ${library})
target_compile_definitions(write_manual PRIVATE RANKSIGHT_VERSION="${PROJECT_VERSION}")
add_custom_command(TARGET write_manual POST_BUILD COMMAND write_manual ${manual})
install(DIRECTORY ${manual}/ DESTINATION share/man/man1 FILES_MATCHING PATTERN "*.1")
install(FILES ${manual}/ranksight.bash DESTINATION share/bash-completion/completions RENAME ranksight)
