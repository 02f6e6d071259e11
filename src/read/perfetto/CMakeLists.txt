ranksight_folder(USES base read read/perfetto/events LIBRARIES ranksight_protozero)
