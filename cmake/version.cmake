set(ranksight_version 0.1.0)
