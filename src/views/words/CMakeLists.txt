ranksight_folder(USES base engine fabric model verdict verdict/evidence)
