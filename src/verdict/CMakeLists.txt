ranksight_folder(USES analysis base causes gpu model verdict/detectors verdict/evidence)
