ranksight_folder(USES analysis base causes model verdict)
