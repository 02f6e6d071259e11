ranksight_folder(USES base causes engine fabric inspect model study verdict verdict/evidence)
