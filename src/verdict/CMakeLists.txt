ranksight_folder(USES analysis base fabric graph model store)
