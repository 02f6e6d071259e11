if(NOT PROTOZERO_INCLUDE_DIR)
  return()
endif()

ranksight_folder(USES base model read read/chrome LIBRARIES ranksight_protozero ZLIB::ZLIB PkgConfig::zstd)
