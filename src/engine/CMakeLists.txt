ranksight_folder(USES analysis base fabric formats graph model read store team verdict)
