# Each layer depends only on those above it.
ranksight_layer(base PUBLIC fmt::fmt tsl::robin_map
                PRIVATE TBB::tbb ZLIB::ZLIB PkgConfig::highway PkgConfig::utf8proc PkgConfig::xxhash)
set_source_files_properties(base/byte_marks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

ranksight_layer(model PUBLIC ranksight_base)

ranksight_layer(read PUBLIC ranksight_model)

ranksight_layer(formats PUBLIC ranksight_read)
# One line for each format:

ranksight_layer(analysis PUBLIC ranksight_model)
