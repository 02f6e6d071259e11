ranksight_folder(USES analysis base engine fabric model render store views/words)
