#include "read/gasnet/titanium.hpp"

#include <array>

namespace ranksight::gasnet {
namespace {

struct Shortening {
  std::string_view from;
  std::string_view to;
  bool to_parenthesis = false;  // all up to the next closing one goes too
};

constexpr std::array<Shortening, 7> shortenings = {{{" region", ""},
                                                    {"(local <- local)", ""},
                                                    {"contiguous", "contig"},
                                                    {"direction", "dir"},
                                                    {"scatter-gather AM-based copy", "strided "},
                                                    {"(put:", "put", true},
                                                    {"(get:", "get", true}}};

std::string shortened(std::string_view text, const Shortening& rule) {
  std::string result;
  for (std::size_t at = text.find(rule.from); at != std::string_view::npos; at = text.find(rule.from)) {
    const std::size_t last = rule.to_parenthesis ? text.find(')', at) : at + rule.from.size() - 1;
    if (last == std::string_view::npos) break;
    result.append(text.substr(0, at)).append(rule.to);
    text.remove_prefix(last + 1);
  }
  return result.append(text);
}

}  // namespace

std::string copy_detail(std::string_view description, std::string_view note) {
  std::string detail(description);
  if (!note.empty()) detail.append("|NOTE: ").append(note);
  for (const Shortening& rule : shortenings) detail = shortened(detail, rule);
  return detail;
}

}  // namespace ranksight::gasnet
