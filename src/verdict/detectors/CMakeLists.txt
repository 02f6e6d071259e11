ranksight_folder(USES model verdict/evidence)
