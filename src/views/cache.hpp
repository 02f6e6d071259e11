#pragma once

#include "render/answer.hpp"
#include "store/cache.hpp"

namespace ranksight {

// Of the entries that are in a cache folder or, if `cleared`, that were.
Answer cache_answer(const std::string& folder, const std::vector<CacheEntry>& entries, bool cleared, const Top& top);

// Of an index that was just made.
Answer index_answer(const std::string& path, std::uint64_t bytes, const std::string& summary);

}  // namespace ranksight
