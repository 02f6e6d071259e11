ranksight_folder(USES base model store LIBRARIES PkgConfig::pcre2)
