ranksight_folder(USES analysis base verdict)
