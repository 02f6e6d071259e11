ranksight_folder(USES base)
