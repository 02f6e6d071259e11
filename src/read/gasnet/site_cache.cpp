#include "read/gasnet/site_cache.hpp"

namespace ranksight::gasnet {

SiteCache::Source& SiteCache::find_source(std::string_view path) {
  return *by_path_.get(path, [&] { return &sources_.emplace_back(Source{{}, std::string(path)}); });
}

SiteId SiteCache::meet(Source& source, std::uint64_t line) {
  const SiteId id = table_.intern(source.path, line);
  std::vector<SiteId>& ids = source.by_line;
  if (line >= ids.size() && line - ids.size() < spare_lines_) {
    spare_lines_ -= line + 1 - ids.size();
    ids.resize(line + 1, SiteId::none);
  }
  if (line < ids.size()) ids[line] = id;
  return id;
}

}  // namespace ranksight::gasnet
