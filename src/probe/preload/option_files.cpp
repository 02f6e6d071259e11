#include "probe/preload/option_files.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {
namespace {

std::string amended_line(const std::string& line, const std::function<void(Words)>& amend) {
  std::string parted = line;
  std::vector<char*> words;
  char* rest = parted.data();
  while (char* const word = ::strtok_r(nullptr, " \t\r\n", &rest)) words.push_back(word);
  const std::vector<char*> given = words;
  amend(words);
  if (words == given) return line;
  std::string amended;
  for (const char* word : words) amended.append(word).push_back(' ');
  amended.back() = '\n';
  return amended;
}

}  // namespace

std::string amended_option_file(const std::string& path, const std::function<void(Words)>& amend) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return path;
  const std::string text = text_of(path);
  std::string amended;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = std::min(text.find('\n', begin), text.size() - 1) + 1;
    amended += amended_line(text.substr(begin, end - begin), amend);
  }
  // A pipe cannot be read twice.
  if (amended == text && !S_ISFIFO(status.st_mode)) return path;
  // It stays open, also for a launcher that this one runs in its place.
  const int copy = ::memfd_create("options", 0);
  if (copy < 0 || ::write(copy, amended.data(), amended.size()) != std::ssize(amended)) return path;
  return "/proc/self/fd/" + std::to_string(copy);
}

}  // namespace ranksight::probe
