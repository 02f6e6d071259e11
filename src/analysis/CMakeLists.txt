ranksight_folder(USES base model store team LIBRARIES PkgConfig::pcre2)
