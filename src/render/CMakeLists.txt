ranksight_folder(USES base model probe LIBRARIES PkgConfig::png probe_page)
ranksight_embed(render/heat_map_script.hpp heat_map_script heat_map.js)
