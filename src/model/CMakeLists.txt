ranksight_folder(USES base team)
