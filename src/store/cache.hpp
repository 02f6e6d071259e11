#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tuple>
#include "base/file_state.hpp"
#include "base/workspace.hpp"
#include "store/container.hpp"

namespace ranksight {

struct CacheEntry {
  std::string path;
  std::string about;  // what it was made from
  std::uint64_t bytes = 0;
  std::int64_t last_used = 0;  // nanoseconds since 1970
};

// What an entry stands for. A new entry replaces the one with the same name.
struct CacheKey {
  std::uint64_t name = 0;
  std::uint64_t state = 0;  // an entry made in another state is stale
  std::string about;

  // Of what is made from these files as they are now, by this very program. A file need not exist.
  static CacheKey of_files(std::span<const std::string> paths, std::string about);

  static auto members(auto& self) { return std::tie(self.name, self.state, self.about); }
};

// Containers that can be made again. Processes may share a cache; the least recently used entries go when it outgrows
// its limit. Users may share a folder: each sees only their own entries. All of the workspace's team find and add
// together.
class Cache {
 public:
  explicit Cache(const Workspace& workspace) : workspace_(workspace) {}

  // Empty if there is no such entry, or it is stale or plainly damaged.
  std::optional<File> find(const CacheKey& key) const;

  // `write` fills the container, but does not seal it.
  File add(const CacheKey& key, const std::function<void(ContainerWriter&)>& write) const;

  // For `write`: the entry is stale also once one of these changes, which were not known when the key was taken.
  static void note_consulted(std::span<const FileState> files, ContainerWriter& writer);

  // The most recently used first.
  std::vector<CacheEntry> entries() const;

  // Removes this user's entries, and nothing else that is in the folder.
  void clear() const { shrink_to(0, ""); }

  // $RANKSIGHT_CACHE_LIMIT, or the default.
  static std::uint64_t limit();

 private:
  std::optional<File> find_here(const CacheKey& key) const;
  std::string path_of(const CacheKey& key) const;
  std::vector<CacheEntry> files() const;
  void shrink_to(std::uint64_t bytes, const std::string& spared) const;

  const Workspace& workspace_;
};

}  // namespace ranksight
