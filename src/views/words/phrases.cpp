#include "views/words/phrases.hpp"
#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include "base/units.hpp"
#include "model/selection.hpp"

namespace ranksight {

std::string quoted_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  if (name.size() <= longest) return fmt::format("`{}`", name);
  // What follows " [" is where the function lies.
  std::size_t end = std::min({name.find(" ["), name.find_first_of(" (<,", longest / 2), 2 * longest, name.size()});
  while (end > 0 && end < name.size() && (static_cast<unsigned char>(name[end]) & 0xC0U) == 0x80U) --end;
  return fmt::format("`{}{}`", name.substr(0, end), end < name.size() ? "..." : "");
}

std::string some_ranks(std::span<const Rank> ranks) {
  constexpr std::size_t longest_list = 120;
  std::string list = rank_list_text(ranks);
  if (list.size() > longest_list)
    list = fmt::format("{},... ({} in all)", list.substr(0, list.rfind(',', longest_list)), count_text(ranks.size()));
  return (ranks.size() == 1 ? "rank " : "ranks ") + list;
}

std::string bandwidth_text(double mebibytes_per_second) {
  if (std::isnan(mebibytes_per_second)) return "an unknown speed";
  if (mebibytes_per_second >= 100) return count_text(std::llround(mebibytes_per_second)) + " MiB/s";
  return fmt::format("{:.3g} MiB/s", mebibytes_per_second);
}

}  // namespace ranksight
