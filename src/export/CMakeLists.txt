ranksight_folder(USES analysis base graph render store LIBRARIES ranksight_libotf2 PkgConfig::sqlite)
