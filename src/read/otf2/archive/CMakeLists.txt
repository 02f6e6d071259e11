if(NOT RANKSIGHT_HAS_OTF2)
  return()
endif()

ranksight_folder(USES base model read LIBRARIES ranksight_libotf2)
