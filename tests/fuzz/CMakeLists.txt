# Part of every build tree, so that lint sees it.
add_library(fuzz_reader OBJECT EXCLUDE_FROM_ALL fuzz_reader.cpp)
target_link_libraries(fuzz_reader PUBLIC ranksight_formats ranksight_analysis)
if(NOT RANKSIGHT_FUZZ)
  return()
endif()

add_custom_target(fuzzers)
foreach(format chrome clog2 flight_recorder gasnet hpctoolkit mpigraph nsight paraver perfetto ranksight rocprof slog2)
  add_executable(fuzz_${format} EXCLUDE_FROM_ALL)
  target_link_libraries(fuzz_${format} PRIVATE fuzz_reader -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${format})
endforeach()
