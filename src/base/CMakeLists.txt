ranksight_folder(LIBRARIES TBB::tbb ZLIB::ZLIB LibArchive::LibArchive PkgConfig::highway PkgConfig::isal PkgConfig::utf8proc PkgConfig::xxhash)
target_link_libraries(${library} PUBLIC fmt::fmt tsl::robin_map)
set_source_files_properties(byte_marks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
