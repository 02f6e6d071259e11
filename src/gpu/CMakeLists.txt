ranksight_folder(USES base causes graph model)
