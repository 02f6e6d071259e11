ranksight_folder(USES analysis graph model store)
