add_subdirectory(fuzz)

find_package(GTest)
find_program(PYTEST NAMES pytest-3 pytest)
if(NOT GTest_FOUND OR NOT PYTEST)
  message(STATUS "The tests need GoogleTest and pytest, and are left out")
  return()
endif()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_sources})
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} UNITY_BUILD_BATCH_SIZE 6)
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Relative, so that checkouts in different folders share ccache's results.
file(RELATIVE_PATH root_from_tests ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
target_compile_definitions(unit_tests PRIVATE RANKSIGHT_ROOT_FROM_TESTS="${root_from_tests}")
target_link_libraries(unit_tests PRIVATE ranksight_engine ranksight_export ZLIB::ZLIB ranksight_libotf2 PkgConfig::sqlite GTest::gtest_main)
add_custom_target(tests DEPENDS unit_tests)

add_test(NAME unit COMMAND unit_tests)
# With pytest-xdist, a worker for each core. The limit is for login nodes, which others use too.
execute_process(COMMAND ${PYTEST} --version --version OUTPUT_VARIABLE plugins ERROR_VARIABLE plugins)
if(plugins MATCHES "xdist")
  set(side_by_side --numprocesses=auto --maxprocesses=8)
endif()
add_test(NAME cli COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${side_by_side} ${CMAKE_CURRENT_SOURCE_DIR}/cli)
set_tests_properties(cli PROPERTIES ENVIRONMENT "RANKSIGHT_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
