ranksight_folder(USES analysis base fabric formats graph model read store study team verdict)
