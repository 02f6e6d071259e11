#pragma once

#include <vector>

#include "base/hash_map.hpp"
#include "model/sites.hpp"
#include "read/gasnet/line.hpp"

namespace ranksight::gasnet {

// One worker's way to sites without the table's lock. Neighbouring lines share a page of ids, so that even tens of
// thousands of sites stay in the processor's cache.
class SiteCache {
 public:
  explicit SiteCache(SiteTable& table) : table_(table) {}

  // `location` has a file.
  SiteId get(const Location& location) {
    if (location.line / page_size > std::numeric_limits<std::uint32_t>::max()) [[unlikely]] {
      return table_.intern(location.file, location.line);
    }
    const std::uint32_t file = files_.get(location.file, [this] { return file_count_++; });
    const std::uint64_t key = pack(file, static_cast<std::uint32_t>(location.line / page_size));
    const auto page = pages_.find(key);
    SiteId& id = ids_[(page == pages_.end() ? add_page(key) : page->second) + location.line % page_size];
    if (id == SiteId::none) id = table_.intern(location.file, location.line);
    return id;
  }

 private:
  static constexpr std::size_t page_size = 128;

  std::size_t add_page(std::uint64_t key) {
    const std::size_t start = ids_.size();
    pages_.emplace(key, start);
    ids_.resize(start + page_size, SiteId::none);
    return start;
  }

  SiteTable& table_;
  TextMap<std::uint32_t> files_;
  std::uint32_t file_count_ = 0;
  IntegerMap<std::size_t> pages_;  // where each starts in ids_
  std::vector<SiteId> ids_;
};

}  // namespace ranksight::gasnet
