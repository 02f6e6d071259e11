#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "base/append_only.hpp"
#include "base/hash_map.hpp"
#include "model/ids.hpp"

namespace ranksight {

// A line of the traced program's source. Its texts live as long as the table.
struct Site {
  std::string_view file;
  std::uint64_t line = 0;   // 0 if unknown
  std::string_view detail;  // what tells apart the events of one line, such as the kind of a copy

  // As in "solver.c:88", and without the line if it is unknown.
  std::string place() const { return line == 0 ? std::string(file) : std::string(file) + ':' + std::to_string(line); }

  auto operator<=>(const Site&) const = default;
};

// Any thread may intern.
class SiteTable {
 public:
  SiteTable() { sites_.append({}); }

  // Takes a lock: on a hot path, keep a TextMap in front.
  SiteId intern(std::string_view file, std::uint64_t line, std::string_view detail = {});

  std::uint32_t size() const { return sites_.size(); }
  const Site& operator[](SiteId id) const { return sites_[raw(id)]; }

 private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;  // the ids of both texts, and the line

  struct KeyHash {
    std::size_t operator()(const Key& key) const { return mix_bits(mix_bits(key.first) + key.second); }
  };

  std::uint32_t intern_text(std::string_view text);

  std::mutex mutex_;
  AppendOnly<Site> sites_;
  AppendOnly<std::string> texts_;
  TextMap<std::uint32_t> text_ids_;
  tsl::robin_map<Key, SiteId, KeyHash> ids_;
};

}  // namespace ranksight
