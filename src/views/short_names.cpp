#include "views/short_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/text.hpp"

namespace ranksight {
namespace {

constexpr std::size_t longest_whole = 56;
constexpr std::size_t head_size = 26;
constexpr std::size_t lead_in = 10;
constexpr std::size_t part_size = 28;

std::size_t start_of_character(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80) --at;
  return std::min(at, text.size());
}

std::string_view piece(std::string_view text, std::size_t from, std::size_t size) {
  const std::size_t begin = start_of_character(text, from);
  return text.substr(begin, start_of_character(text, begin + size) - begin);
}

std::size_t common_start(std::string_view one, std::string_view other) {
  return static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

// `differs` is the place at which it parts from the name most like it.
std::string shortened(std::string_view name, std::size_t differs) {
  if (name.size() <= longest_whole) return std::string(name);
  if (differs + lead_in <= longest_whole - lead_in) return fmt::format("{}…", piece(name, 0, longest_whole));
  std::size_t from = differs;
  while (from + lead_in > differs && (is_letter(name[from - 1]) || is_digit(name[from - 1]))) --from;
  from = std::min(from, name.size() - lead_in);
  return fmt::format("{}…{}{}", piece(name, 0, head_size), piece(name, from, part_size),
                     from + part_size < name.size() ? "…" : "");
}

}  // namespace

std::vector<std::string> short_names(const FunctionTable& functions) {
  const auto name_of_id = [&](std::uint32_t id) -> std::string_view { return functions[FunctionId{id}].name; };
  std::vector<std::uint32_t> ids(functions.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::sort(ids, {}, name_of_id);
  std::vector<std::string> names(ids.size());
  std::map<std::string, std::size_t> uses;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const std::string_view name = name_of_id(ids[at]);
    const std::size_t differs = std::max(at > 0 ? common_start(name, name_of_id(ids[at - 1])) : 0,
                                         at + 1 < ids.size() ? common_start(name, name_of_id(ids[at + 1])) : 0);
    std::string& text = names[ids[at]] = shortened(name, differs);
    if (const std::size_t use = name.size() > longest_whole ? ++uses[text] : 1; use > 1)
      text += fmt::format(" #{}", use);
  }
  return names;
}

}  // namespace ranksight
