ranksight_folder(USES base model read LIBRARIES simdjson::simdjson)
