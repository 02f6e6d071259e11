ranksight_folder(USES analysis base causes model verdict/detectors verdict/evidence)
