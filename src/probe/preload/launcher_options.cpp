#include "probe/preload/launcher_options.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {
namespace {

bool is_runnable(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && ::access(path.c_str(), X_OK) == 0;
}

bool may_be_program(const std::string& word) {
  if (word.find('/') < word.find('=')) return true;
  const std::string folders = ".:" + setting("PATH") + ":";
  for (std::size_t at = 0; at < folders.size(); at = folders.find(':', at) + 1) {
    if (is_runnable(folders.substr(at, folders.find(':', at) - at) + "/" + word)) return true;
  }
  return false;
}

// How many of the words after an option belong to it. Unless the option is known to take a name or a path, a word that
// may be the program is taken for the program: to stop early only leaves ranks unrecorded.
std::size_t values_of(Words rest, bool is_slurm) {
  const std::string_view name = option_name(rest[0]);
  if (rest.size() < 2 || std::strchr(rest[0], '=')) return 0;
  if (is_slurm && is_among(name, {"J", "job-name", "o", "output", "e", "error", "i", "input", "D", "chdir", "p",
                                  "partition", "A", "account", "w", "nodelist", "F", "nodefile", "export"}))
    return 1;
  if (!is_slurm && is_among(name, {"mca", "gmca", "omca", "prtemca", "pmixmca"})) return 2;
  if (!is_slurm && is_among(name, {"env", "genv"})) return std::strchr(rest[1], '=') ? 1 : 2;
  if (!is_slurm && is_among(name, {"x", "f", "hostfile", "machinefile", "rankfile", "wdir", "wd", "path", "prefix",
                                   "tune", "launcher", "launcher-exec", "bootstrap", "bootstrap-exec", "launch-agent",
                                   "output-filename", "outfile-pattern", "errfile-pattern"}))
    return 1;
  return *rest[1] == '-' || may_be_program(rest[1]) ? 0 : 1;
}

}  // namespace

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::string_view option_name(std::string_view word) {
  if (!word.starts_with('-')) return {};
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  return word.substr(0, word.find('='));
}

std::vector<Words> options_in(Words words, bool is_slurm) {
  std::vector<Words> options;
  while (!words.empty()) {
    std::size_t length = 1;
    if (option_name(words[0]).empty()) {
      while (length <= words.size() && std::string_view(words[length - 1]) != ":") ++length;
    } else {
      length += values_of(words, is_slurm);
      options.push_back(words.first(std::min(length, words.size())));
    }
    words = words.subspan(std::min(length, words.size()));
  }
  return options;
}

}  // namespace ranksight::probe
