# Each NAME.cpp here is one program, bench/NAME in the build folder.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD OFF
                                                 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(bench_${name} PRIVATE ranksight_formats ranksight_analysis)
  add_dependencies(benchmarks bench_${name})
endforeach()
target_link_libraries(bench_simdjson_floor PRIVATE simdjson::simdjson)
target_link_libraries(bench_simdjson_dumps PRIVATE simdjson::simdjson)
target_link_libraries(bench_protozero_floor PRIVATE ranksight_protozero)
