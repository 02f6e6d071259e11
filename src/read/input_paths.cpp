#include "read/input_paths.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "base/unpack.hpp"

namespace ranksight {

std::string InputPaths::unpack(const Input& archive, const Workspace& workspace) {
  const std::string real = add_archive(archive);
  const auto known = std::ranges::find(archive_of_folder_, real, [](const auto& entry) { return entry.second; });
  if (known != archive_of_folder_.end()) return known->first;
  const ScratchFolder& folder = *folders_.emplace_back(std::make_unique<ScratchFolder>(workspace));
  archive_of_folder_[folder.path()] = real;
  unpack_folder(archive, folder, workspace);
  return folder.path();
}

std::string InputPaths::add_archive(const Input& archive) {
  if (archive.is_pipe()) return archive.name();
  std::string real = std::filesystem::canonical(archive.path());
  if (spellings_.try_emplace(real, archive.path()).second) archives_.push_back(real);
  return real;
}

std::string InputPaths::real_path(const std::string& path) {
  if (is_unpacked(path)) return path;
  const std::string_view name = file_name(path);
  const auto [folder, is_new] = real_folders_.try_emplace(path.substr(0, path.size() - name.size()));
  if (is_new) {
    folder->second = std::filesystem::canonical(folder->first + ".") / "";
    spellings_.try_emplace(folder->second, folder->first);
  }
  return folder->second + std::string(name);
}

bool InputPaths::is_unpacked(const std::string& real_path) const {
  return std::ranges::any_of(archive_of_folder_, [&](const auto& entry) { return real_path.starts_with(entry.first); });
}

std::string InputPaths::lasting(std::string_view text) const { return with_paths_replaced(text, archive_of_folder_); }

std::string InputPaths::as_named(std::string_view text) const { return with_paths_replaced(lasting(text), spellings_); }

std::string with_paths_replaced(std::string_view text, const std::map<std::string, std::string>& replacements) {
  std::string result;
  while (!text.empty()) {
    const std::pair<const std::string, std::string>* longest = nullptr;
    for (const auto& entry : replacements) {
      if (text.starts_with(entry.first)) longest = &entry;  // a longer key comes later
    }
    if (longest) {
      result += longest->second;
      text.remove_prefix(longest->first.size());
    }
    const std::string_view word = text.substr(0, std::min(text.find_first_of(" ("), text.size() - 1) + 1);
    result += word;
    text.remove_prefix(word.size());
  }
  return result;
}

}  // namespace ranksight
