ranksight_folder(USES base model verdict/evidence)
