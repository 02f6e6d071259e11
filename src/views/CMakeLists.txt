ranksight_folder(USES analysis base engine fabric gpu model render store study views/words)
