ranksight_folder(USES analysis base engine fabric render store views/words)
