ranksight_folder(USES analysis base fabric render store verdict)
