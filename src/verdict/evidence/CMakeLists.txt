ranksight_folder(USES analysis base causes gpu model)
