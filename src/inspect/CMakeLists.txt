ranksight_folder(USES analysis base causes gpu graph model store team)
