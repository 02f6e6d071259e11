#include "store/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>

#include "base/hash_map.hpp"
#include "base/pending_file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "team/shared_pending_file.hpp"

namespace ranksight {
namespace {

constexpr std::string_view entry_suffix = ".rsight-cache";
constexpr std::int64_t seconds_until_abandoned = std::int64_t{24} * 3600;

std::uint64_t with_state_of(const std::string& path, std::uint64_t hash) {
  return hash_bytes(std::to_string(FileState::of(path).hash), hash);
}

// ranksight-mpi makes the same bytes as the ranksight beside it, so each uses the other's entries.
std::string program_path() {
  constexpr std::string_view suffix = "-mpi";
  constexpr const char* self = "/proc/self/exe";
  std::error_code ignored;
  const std::string path = std::filesystem::read_symlink(self, ignored);
  const std::string sibling = path.substr(0, path.size() - suffix.size());
  return path.ends_with(suffix) && std::filesystem::exists(sibling, ignored) ? sibling : self;
}

// Empty if the file is no whole entry.
std::optional<CacheKey> key_in(const File& file) {
  try {
    const Container container(file);
    return container.decoding([&] {
      ByteReader in(container.required_section("KEY "));
      return CacheKey{in.little<std::uint64_t>(), in.little<std::uint64_t>(), std::string(in.text())};
    });
  } catch (const BadIndex&) {
    return std::nullopt;
  }
}

// Whether the files that the entry consulted are as they were.
bool are_consulted_files_current(const File& file) {
  try {
    const Container container(file);
    return container.decoding([&] {
      for (ByteReader in(container.section("USED").value_or("")); !in.at_end();) {
        if (!FileState{std::string(in.text()), in.varint()}.is_current()) return false;
      }
      return true;
    });
  } catch (const BadIndex&) {
    return false;
  }
}

bool is_own_file(const struct stat& status) { return S_ISREG(status.st_mode) && status.st_uid == ::geteuid(); }

// Nobody else can have read or written it.
bool is_secret(const File& file) {
  struct stat status{};
  return ::fstat(file.descriptor(), &status) == 0 && is_own_file(status) && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

// Another process may remove an entry at any time, and another user may then put anything in its place.
std::optional<File> open_entry(const std::string& path) {
  File file(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOATIME | O_CLOEXEC), path);
  return is_secret(file) ? std::optional(std::move(file)) : std::nullopt;
}

// In the access time, because a new modification time would tell those who read the entry that it has changed.
void note_use(const File& entry) {
  const std::array<timespec, 2> times = {{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
  ::futimens(entry.descriptor(), times.data());
}

}  // namespace

CacheKey CacheKey::of_files(std::span<const std::string> paths, std::string about) {
  CacheKey key{0, with_state_of(program_path(), 0), std::move(about)};
  for (const std::string& path : paths) {
    std::error_code ignored;
    key.name = hash_bytes(std::filesystem::absolute(path, ignored).lexically_normal().string(), key.name);
    key.state = with_state_of(path, hash_bytes(path, key.state));  // warnings cite a file as it was named
  }
  return key;
}

std::uint64_t Cache::limit() {
  const std::string_view text = environment("RANKSIGHT_CACHE_LIMIT");
  const std::optional<std::uint64_t> bytes = parse_size(text.empty() ? "20G" : text);
  if (!bytes) throw UsageError(fmt::format("RANKSIGHT_CACHE_LIMIT: '{}' is not a size such as 20G.", text));
  return *bytes;
}

// Users of one folder have names of their own. One that somebody else has taken all the same is passed over.
std::string Cache::path_of(const CacheKey& key) const {
  for (std::uint64_t name = hash_bytes(std::to_string(::geteuid()), key.name);; ++name) {
    std::string path = fmt::format("{}/{:016x}{}", workspace_.cache_path(), name, entry_suffix);
    if (struct stat status{}; ::lstat(path.c_str(), &status) != 0 || is_own_file(status)) return path;
  }
}

std::optional<File> Cache::find(const CacheKey& key) const {
  std::optional<File> file = find_here(key);
  if (team_of(workspace_).any(!file)) file.reset();
  return file;
}

std::optional<File> Cache::find_here(const CacheKey& key) const {
  std::optional<File> file = open_entry(path_of(key));
  if (!file) return std::nullopt;
  workspace_.cache_folder();  // refuses one that somebody else could have filled
  const std::optional<CacheKey> found = key_in(*file);
  if (!found || found->name != key.name || found->state != key.state || !are_consulted_files_current(*file))
    return std::nullopt;
  note_use(*file);
  return file;
}

void Cache::note_consulted(std::span<const FileState> files, ContainerWriter& writer) {
  std::string bytes;
  ByteWriter out(bytes);
  for (const auto& [path, hash] : files) {
    out.text(path);
    out.varint(hash);
  }
  writer.add_section("USED", bytes);
}

File Cache::add(const CacheKey& key, const std::function<void(ContainerWriter&)>& write) const {
  const std::uint64_t most = limit();
  const std::string path = path_of(key);
  SharedPendingFile pending(
      path, fmt::format("in the cache folder {} (name another with --cache DIR)", workspace_.cache_folder()),
      team_of(workspace_), PendingFile::Kind::secret);
  ContainerWriter writer(pending.file(), team_of(workspace_));
  write(writer);
  std::string bytes;
  ByteWriter out(bytes);
  out.little(key.name);
  out.little(key.state);
  out.text(key.about);
  writer.add_section("KEY ", bytes);
  writer.seal();
  note_use(pending.file());
  // Some file systems give a file another owner or mode than was asked for. There the entry serves this command alone.
  if (team_of(workspace_).any(!is_secret(pending.file()))) {
    pending.file().synchronise();
  } else {
    pending.commit();
    if (team_of(workspace_).leads()) shrink_to(most, path);
  }
  return {::dup(pending.file().descriptor()), path};
}

std::vector<CacheEntry> Cache::files() const {
  std::vector<CacheEntry> found;
  std::error_code ignored;
  for (const auto& item : std::filesystem::directory_iterator(workspace_.cache_path(), ignored)) {
    const std::string path = fmt::format("{}/{}", workspace_.cache_path(), item.path().filename().string());
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0 || !is_own_file(status)) continue;
    const bool abandoned = file_name(path).starts_with(PendingFile::prefix) &&
                           status.st_mtime < std::time(nullptr) - seconds_until_abandoned;
    if (abandoned || path.ends_with(entry_suffix)) {
      found.push_back({path, "", static_cast<std::uint64_t>(status.st_size),
                       status.st_atim.tv_sec * 1'000'000'000 + status.st_atim.tv_nsec});
    }
  }
  std::ranges::sort(found, {},
                    [](const CacheEntry& entry) { return std::pair(-entry.last_used, std::string_view(entry.path)); });
  return found;
}

std::vector<CacheEntry> Cache::entries() const {
  std::vector<CacheEntry> found = files();
  for (CacheEntry& entry : found) {
    const std::optional<File> file = open_entry(entry.path);
    const std::optional<CacheKey> key = file ? key_in(*file) : std::nullopt;
    entry.about = key ? key->about : "(damaged, or not private)";
  }
  return found;
}

void Cache::shrink_to(std::uint64_t bytes, const std::string& spared) const {
  std::uint64_t kept = 0;
  for (const CacheEntry& entry : files()) {
    kept += entry.bytes;
    if ((bytes > 0 && kept <= bytes) || entry.path == spared) continue;
    if (::unlink(entry.path.c_str()) != 0 && errno != ENOENT) {
      throw Error(
          fmt::format("cannot remove {}: {}. Name another folder with --cache DIR.", entry.path, last_system_error()));
    }
  }
}

}  // namespace ranksight
