ranksight_folder(USES base read read/otf2/archive LIBRARIES ranksight_libotf2)
