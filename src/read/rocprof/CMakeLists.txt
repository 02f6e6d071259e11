ranksight_folder(USES base model read read/gpu_job LIBRARIES simdjson::simdjson)
