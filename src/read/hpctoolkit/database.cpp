#include "read/hpctoolkit/database.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "read/copies.hpp"

namespace ranksight::hpctoolkit {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<std::string_view, Part>, 9> magics = {{
    {line_magic, Part::single_line},
    {"HPCRUN-profile____", Part::measurement},
    {"HPCPROF-tracedb_", Part::pre_release},
    {"HPCPROF-profdb__", Part::pre_release},
    {"HPCPROF-cctdb___", Part::pre_release},
    {"HPCTOOLKITmeta", Part::meta},
    {"HPCTOOLKITprof", Part::profile},
    {"HPCTOOLKITtrce", Part::trace},
    {"HPCTOOLKITctxt", Part::metrics},
}};

// It has no magic, but its first line begins exactly where its index ends.
bool is_merged(std::string_view head) {
  if (head.size() < 24 || load_big<std::uint32_t>(head.data()) > 3) return false;
  const std::uint64_t count = load_big<std::uint32_t>(&head[4]);
  return count > 0 && load_big<std::uint64_t>(&head[16]) == 8 + 16 * count;
}

bool is_experiment(std::string_view head) {
  return trimmed(without_byte_order_mark(head)).starts_with('<') &&
         (contains(head, "<HPCToolkitExperiment") || contains(head, "<!DOCTYPE HPCToolkitExperiment"));
}

bool is_of_version4(Part part) { return part >= Part::meta; }
bool holds_legacy_lines(Part part) { return part == Part::merged_lines || part == Part::single_line; }

// For an input that was recognised, and has forgotten its head since.
Part part_of_input(const Input& input) {
  const std::optional<Part> part = part_of(input.stream()->peek(Input::head_size));
  if (!part) throw Error(fmt::format("{}: it changed while it was read. Try again once it is written.", input.name()));
  return *part;
}

// Of a link, the folder of its target, unless the link lies among the other parts.
std::vector<fs::path> folders_of(const Input& input) {
  if (input.is_pipe()) return {};
  std::error_code ignored;
  return {fs::absolute(input.path(), ignored).parent_path(), fs::canonical(input.path(), ignored).parent_path()};
}

std::vector<std::pair<Part, Input>> parts_in(const fs::path& folder, bool version4) {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && entry.is_regular_file(ignored) && ::access(entry.path().c_str(), R_OK) == 0) {
      paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths, natural_less);
  std::vector<std::pair<Part, Input>> parts;
  for (const std::string& path : paths) {
    Input input(path);
    const std::optional<Part> part = part_of(input.head());
    input.forget_head();
    if (part && is_of_version4(*part) == version4) parts.emplace_back(*part, std::move(input));
  }
  return parts;
}

// With `input` itself.
std::vector<std::pair<Part, Input>> parts_around(const Input& input, bool version4) {
  std::vector<std::pair<Part, Input>> parts;
  for (const fs::path& folder : folders_of(input)) {
    if (parts.size() <= 1) parts = parts_in(folder, version4);
  }
  return parts;
}

bool is_same_file(const Input& one, const Input& other) {
  std::error_code ignored;
  return fs::equivalent(one.path(), other.path(), ignored);
}

[[noreturn]] void refuse_two(const std::string& one, const std::string& other) {
  throw Error(fmt::format(
      "{} and {} belong to two HPCToolkit databases, and each holds a whole run. Keep each in a folder of its own, "
      "and name one of them.",
      one, other));
}

}  // namespace

std::optional<Part> part_of(std::string_view head) {
  for (const auto& [magic, part] : magics) {
    if (head.starts_with(magic)) return part;
  }
  if (is_merged(head)) return Part::merged_lines;
  return is_experiment(head) ? std::optional(Part::experiment) : std::nullopt;
}

std::vector<std::string> paths_beside(const Input& input) {
  if (input.is_pipe()) return {};
  std::vector<std::string> paths;
  for (const auto& [part, other] : parts_around(input, is_of_version4(part_of_input(input)))) {
    if (!is_same_file(input, other)) paths.push_back(other.path());
  }
  return paths;
}

Lane lane_of_name(std::string_view path) {
  const std::vector<std::string_view> fields = split(file_name(path), '-');
  if (fields.size() < 6 || !contains(lower_case(fields.back()), ".hpctrace")) return {no_rank};
  const std::span<const std::string_view> last = std::span(fields).last(5);
  const std::optional<Rank> rank = parse_integer<Rank>(last[0]);
  const std::optional<std::int64_t> thread = parse_integer<std::int64_t>(last[1]);
  if (!rank || !thread) return {no_rank};
  return {.rank = *rank, .thread = *thread, .host = std::string(last[2])};
}

std::string owner_in_name(const Input& input) {
  const fs::path path = without_compression_suffix(input.path());
  if (part_of_input(input) != Part::single_line) return path.parent_path() / ".";
  const std::size_t end = path.string().rfind(".hpctrace");
  return path.string().substr(0, lane_of_name(input.path()).rank == no_rank ? std::string::npos : end);
}

Database::Database(std::span<const Input> inputs)
    : name_(inputs.front().name()), is_version4_(is_of_version4(part_of_input(inputs.front()))) {
  for (const Input& input : inputs) {
    const Part part = part_of_input(input);
    if (part == Part::pre_release) refuse_pre_release(input.name());
    if (is_of_version4(part) != is_version4_) refuse_two(name_, input.name());
    add(part, input);
  }
  complete(inputs);
}

std::span<const Input> Database::all(Part part) const {
  const auto found = files_.find(part);
  return found == files_.end() ? std::span<const Input>() : found->second;
}

void Database::add(Part part, Input input) {
  const bool may_repeat = part == Part::single_line || part == Part::measurement || part == Part::pre_release;
  if (const Input* const known = find(part); known && !may_repeat) {
    if (is_same_file(*known, input)) return;
    refuse_two(known->name(), input.name());
  }
  files_[part].push_back(std::move(input));
}

void Database::complete(std::span<const Input> inputs) {
  // One file stands for the whole database; of several, the lines among them are all that is wanted.
  if (inputs.size() == 1 && inputs.front().is_pipe()) return;
  if (inputs.size() == 1 && !file_name(name_).starts_with('.')) files_.erase(Part::single_line);
  std::set<Part> given;
  for (const auto& [part, files] : files_) given.insert(part);
  const bool has_lines = std::ranges::any_of(given, holds_legacy_lines);

  std::set<fs::path> searched;
  for (const Input& input : inputs) {
    if (!searched.insert(fs::path(input.path()).parent_path()).second) continue;
    std::vector<Input> found;
    for (auto& [part, other] : parts_around(input, is_version4_)) {
      if (!given.contains(part) && !(has_lines && holds_legacy_lines(part))) found.push_back(std::move(other));
    }
    for (const Input& other : without_copies(found, find_copies(found, owner_in_name), diagnostics_))
      add(part_of_input(other), other);
  }
  if (files_.empty()) add(Part::single_line, inputs.front());
}

void refuse_pre_release(const std::string& name) {
  throw Error(fmt::format(
      "{}: this HPCToolkit database has the pre-release layout (experiment.xml 4.0 beside trace.db), which is not "
      "supported. Run hpcprof 2022.10 or later on the measurements again.",
      name));
}

void refuse_untraced(const std::string& name, std::string_view missing) {
  throw Error(fmt::format(
      "{}: this HPCToolkit database holds only a profile: it has no {}. If the copy is whole, record again with "
      "`hpcrun -t` and run hpcprof on that.",
      name, missing));
}

}  // namespace ranksight::hpctoolkit
