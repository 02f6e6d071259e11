ranksight_folder(USES base model probe read symbols)
