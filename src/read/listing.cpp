#include "read/listing.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

std::string with_number(std::string_view pattern, std::string_view number) {
  std::string path;
  for (const char c : pattern) path += c == '%' ? number : std::string_view(&c, 1);
  return path;
}

}  // namespace

std::vector<std::string> files_of_pattern(const std::string& pattern) {
  std::string escaped;
  for (const char c : pattern) escaped += contains("*?[\\", {&c, 1}) ? std::string{'\\', c} : std::string{c};
  glob_t found{};
  ::glob(with_number(escaped, "[0-9]*").c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);

  const auto blanks = static_cast<std::size_t>(std::ranges::count(pattern, '%'));
  std::erase_if(paths, [&](const std::string& path) {
    const std::string number = path.substr(pattern.find('%'), (path.size() - pattern.size()) / blanks + 1);
    return !std::ranges::all_of(number, is_digit) || with_number(pattern, number) != path;
  });
  if (paths.empty()) {
    throw Error(fmt::format("{}: no file matches this pattern. Each % stands for the rank's number.", pattern));
  }
  std::ranges::sort(paths, natural_less);
  return paths;
}

Listing::Listing(const std::string& folder) {
  std::set<std::string> links;
  std::error_code failure;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, failure)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    std::error_code ignored;
    if (entry.is_regular_file(ignored)) {
      files.push_back(entry.path());
      if (entry.is_symlink(ignored)) links.insert(entry.path());
    } else if (entry.is_directory(ignored)) {
      folders.push_back(entry.path());
    } else if (!entry.is_other(ignored)) {
      dead_links.push_back(entry.path());
    }
  }
  if (failure) throw Error(fmt::format("{}: cannot be listed: {}. Check its permissions.", folder, failure.message()));
  for (std::vector<std::string>* paths : {&files, &folders, &dead_links}) std::ranges::sort(*paths, natural_less);
  std::ranges::stable_partition(files, [&](const std::string& path) { return !links.contains(path); });
}

}  // namespace ranksight
