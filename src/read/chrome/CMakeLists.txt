ranksight_folder(USES base model read team LIBRARIES simdjson::simdjson)
