ranksight_folder(USES base fabric model read)
