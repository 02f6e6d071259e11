// Reads text from left to right, whatever its spacing and letter case.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/text.hpp"

namespace ranksight::gasnet {

constexpr std::size_t nowhere = std::string_view::npos;

// In all of these, `words` is in lower case, and a blank in it stands for any run of blanks.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return trimmed(rest_); }
  bool at_end() const { return rest().empty(); }

  // Moves only if they come next.
  bool take(std::string_view words) {
    Scanner ahead = *this;
    ahead.take_while(is_blank);
    if (!ahead.match(words)) return false;
    *this = ahead;
    return true;
  }

  // Moves past their first occurrence, if there is one, and gives what lay before it.
  std::optional<std::string_view> skip_past(std::string_view words) {
    for (std::size_t at = 0; at < rest_.size(); ++at) {
      if (to_lower(rest_[at]) != words.front()) continue;
      if (Scanner ahead(rest_.substr(at)); ahead.match(words)) {
        const std::string_view before = rest_.substr(0, at);
        *this = ahead;
        return before;
      }
    }
    return std::nullopt;
  }

  template <class Predicate>
  std::string_view take_while(Predicate belongs) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view word() {
    take_while(is_blank);
    return take_while([](char c) { return !is_blank(c); });
  }

  // Digits and points.
  std::string_view decimal() {
    take_while(is_blank);
    return take_while([](char c) { return is_digit(c) || c == '.'; });
  }

  template <class Integer>
  std::optional<Integer> integer() {
    take_while(is_blank);
    return parse_integer<Integer>(take_while(is_digit));
  }

 private:
  bool match(std::string_view words) {
    return std::ranges::all_of(words, [this](char wanted) {
      if (wanted == ' ') return !take_while(is_blank).empty();
      if (rest_.empty() || to_lower(rest_.front()) != wanted) return false;
      rest_.remove_prefix(1);
      return true;
    });
  }

  std::string_view rest_;
};

inline bool holds(std::string_view text, std::string_view words) { return Scanner(text).skip_past(words).has_value(); }

}  // namespace ranksight::gasnet
