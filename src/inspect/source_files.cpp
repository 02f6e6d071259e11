#include "inspect/source_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"
#include "model/recorded.hpp"

namespace ranksight {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_source = std::size_t{8} << 20U;

bool is_named_like_source(const fs::path& path) {
  constexpr std::string_view endings =
      " .c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .inl .ipp .tcc .tpp .inc .cu .cuh .hip .f .for .ftn .fpp .f77 .f90 .f95 "
      ".f03 .f08 .py .pyx .rs .upc ";
  return path.has_extension() && contains(endings, " " + lower_case(path.extension().string()) + " ");
}

// By the longest end of its path. No link and no .. leads out of the folder.
fs::path find_within(const fs::path& folder, const fs::path& path) {
  std::error_code failed;
  const fs::path root = fs::canonical(folder, failed);
  for (fs::path rest = path.relative_path(); !failed && !rest.empty(); rest = rest.lexically_relative(*rest.begin())) {
    std::error_code missing;
    fs::path found = fs::canonical(root / rest, missing);
    if (!missing && std::ranges::mismatch(root, found).in1 == root.end()) return found;
    if (!rest.has_parent_path()) break;
  }
  return {};
}

}  // namespace

SourceText source_text(std::string_view path, const Trace& trace, const SourceAccess& access) {
  if (!trace.recorded) return {Withheld::not_a_recording};
  const auto named = trace.recorded->source_files.find(path);
  if (named == trace.recorded->source_files.end()) return {Withheld::no_source};
  if (!access.is_made_here && access.folder.empty()) return {Withheld::made_elsewhere};
  const fs::path given = fs::path(named->first).lexically_normal();
  std::error_code ignored;
  fs::path real = access.folder.empty() ? fs::path() : find_within(access.folder, given);
  const bool is_in_folder = !real.empty();
  if (!is_in_folder && access.is_made_here && given.is_absolute()) real = fs::canonical(given, ignored);
  if (!is_named_like_source(given) || (!real.empty() && !is_named_like_source(real))) return {Withheld::no_source};
  if (!fs::is_regular_file(real, ignored)) return {Withheld::missing};

  const File file(::open(real.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), real);
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0) return {Withheld::missing};
  if (!S_ISREG(status.st_mode) || static_cast<std::size_t>(status.st_size) > largest_source)
    return {Withheld::no_source};
  const bool is_newer = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec > named->second;
  if (is_newer && !is_in_folder) return {Withheld::changed};
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  bytes.resize(file.read_at(0, bytes));
  if (bytes.ends_with('\n')) bytes.pop_back();
  SourceText text{.is_unchecked = is_newer};
  for (const std::string_view line : split(bytes, '\n')) text.lines.emplace_back(line.substr(0, line.find('\r')));
  return text;
}

}  // namespace ranksight
