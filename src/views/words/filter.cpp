#include "views/words/filter.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"

namespace ranksight {

std::string filter_sentence(const Filter& filter) {
  std::vector<std::string> parts;
  if (!filter.ranks.empty()) parts.push_back("ranks " + filter.ranks);
  if (!filter.hosts.empty()) parts.push_back("hosts " + filter.hosts);
  if (filter.window.begin != Window{}.begin) parts.push_back("from " + duration_text(filter.window.begin));
  if (filter.window.end != Window{}.end) parts.push_back("until " + duration_text(filter.window.end));
  return parts.empty() ? "" : fmt::format("Filtered: only {}.", joined(parts, ", "));
}

}  // namespace ranksight
