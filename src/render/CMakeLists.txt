ranksight_folder(USES base model LIBRARIES PkgConfig::png)
ranksight_embed(render/html_assets.hpp html_style html.css)
ranksight_embed(render/html_assets.hpp html_script html.js)
ranksight_embed(render/html_assets.hpp heat_map_script heat_map.js)
