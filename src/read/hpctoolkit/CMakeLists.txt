ranksight_folder(USES base model read LIBRARIES EXPAT::EXPAT)
