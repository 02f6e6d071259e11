ranksight_folder(USES base graph model store team)
