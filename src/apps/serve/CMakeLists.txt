ranksight_folder(USES analysis base engine inspect model render views views/words LIBRARIES PkgConfig::microhttpd PkgConfig::zstd)
ranksight_embed(apps/serve/viewer_assets.hpp viewer_script ${PROJECT_SOURCE_DIR}/web/dist/viewer.js)
ranksight_embed(apps/serve/viewer_assets.hpp viewer_style ${PROJECT_SOURCE_DIR}/web/dist/viewer.css)
