ranksight_folder(USES base causes model verdict/evidence)
