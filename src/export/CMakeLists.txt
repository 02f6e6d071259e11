ranksight_folder(USES analysis base graph model render store LIBRARIES ranksight_libotf2 PkgConfig::sqlite)
