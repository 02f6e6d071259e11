ranksight_folder(USES base model read read/chrome LIBRARIES simdjson::simdjson)
