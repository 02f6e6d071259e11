ranksight_folder(USES base causes engine fabric gpu model study verdict verdict/evidence)
