ranksight_folder(USES base model read read/chrome)
