ranksight_folder(USES base formats store)
