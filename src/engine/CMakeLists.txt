ranksight_folder(USES analysis base fabric formats graph inspect model read store study team verdict)
