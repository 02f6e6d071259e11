#include "read/chrome/file_names.hpp"

#include "base/text.hpp"
#include "read/chrome/envelope.hpp"

namespace ranksight::chrome {

std::optional<Rank> rank_in_name(std::string_view path) { return rank_in_text(file_name(path)); }

std::optional<Rank> rank_in_text(std::string_view text) {
  const std::string name = lower_case(text);
  std::optional<Rank> rank;
  for (std::size_t at = name.find("rank"); at != std::string::npos; at = name.find("rank", at + 1)) {
    std::string_view rest = std::string_view(name).substr(at + 4);
    if (rest.find_first_of("-_.= ") == 0) rest.remove_prefix(1);
    if (const auto number = parse_rank(rest.substr(0, rest.find_first_not_of("0123456789")))) rank = number;
  }
  return rank;
}

}  // namespace ranksight::chrome
