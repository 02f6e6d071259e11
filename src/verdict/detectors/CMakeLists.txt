ranksight_folder(USES base gpu model verdict/evidence)
