ranksight_folder(USES base causes engine fabric model verdict verdict/evidence)
