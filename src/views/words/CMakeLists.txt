ranksight_folder(USES base causes engine fabric gpu model verdict verdict/evidence)
