#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/hash_map.hpp"
#include "model/sites.hpp"
#include "read/gasnet/line.hpp"
#include "read/gasnet/words.hpp"

namespace ranksight::gasnet {

// One worker's way to sites without the table's lock. Each file has an array of ids by line, so that even tens of
// thousands of sites take little of the processor's cache.
class SiteCache {
 public:
  explicit SiteCache(SiteTable& table) : table_(table) {}

  // Sets the site of `transfers[index]` by the time that `resolve` returns. Waiting lets the memory fetch many ids
  // at once. `location` has a file, which is followed by shard_padding readable bytes.
  void request(std::size_t index, const Location& location) {
    Source& source = source_of(location.file);
    if (location.line < source.by_line.size()) __builtin_prefetch(&source.by_line[location.line]);
    requests_.push_back({&source, location.line, index});
  }

  void resolve(std::span<Transfer> transfers) {
    for (const auto& [source, line, index] : requests_) {
      const SiteId known = line < source->by_line.size() ? source->by_line[line] : SiteId::none;
      transfers[index].site = known == SiteId::none ? meet(*source, line) : known;
    }
    requests_.clear();
  }

 private:
  struct Source {
    std::vector<SiteId> by_line;
    std::string path;
  };

  struct Recent {
    ShortText path;
    Source* source = nullptr;
  };

  struct Request {
    Source* source;
    std::uint64_t line;
    std::size_t index;
  };

  Source& source_of(std::string_view path) {
    if (path.size() > ShortText::longest) return find_source(path);
    const ShortText key(path);
    Recent& recent = recent_[key.hash() % recent_.size()];
    if (recent.path != key) recent = {key, &find_source(path)};
    return *recent.source;
  }

  Source& find_source(std::string_view path);
  SiteId meet(Source& source, std::uint64_t line);

  SiteTable& table_;
  std::array<Recent, 4096> recent_{};
  TextMap<Source*> by_path_;
  std::deque<Source> sources_;
  std::uint64_t spare_lines_ = std::uint64_t{1} << 21U;  // that the arrays may still grow by
  std::vector<Request> requests_;
};

}  // namespace ranksight::gasnet
