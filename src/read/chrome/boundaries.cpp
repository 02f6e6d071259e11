#include "read/chrome/boundaries.hpp"

#include <utility>

#include "base/text.hpp"

namespace ranksight::chrome {
namespace {

using Outcome = ObjectScan::Outcome;

char previous_visible(std::string_view text, std::size_t before) {
  while (before > 0 && is_blank(text[before - 1])) --before;
  return before == 0 ? '\0' : text[before - 1];
}

// Of the closing quote, of a control byte before it, or past the end.
std::size_t string_stop(std::string_view text, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '"' && static_cast<unsigned char>(text[at]) >= ' ') {
    at += text[at] == '\\' ? 2U : 1U;
  }
  return at;
}

// Tries the braces of a shard, and gives up before that costs more than a few passes over it.
class Guesser {
 public:
  explicit Guesser(std::string_view shard) : shard_(shard), allowance_(4 * shard.size()) {}

  // 0 if none starts there.
  std::size_t event_size_at(std::size_t brace) {
    const char before = previous_visible(shard_, brace);
    if (allowance_ == 0 || (before != ',' && before != '[' && before != '}')) return 0;
    const ObjectScan scan = scan_object(shard_.substr(brace));
    allowance_ -= std::min(allowance_, scan.size);
    return scan.outcome == Outcome::whole && scan.has_phase ? scan.size : 0;
  }

 private:
  std::string_view shard_;
  std::size_t allowance_;
};

// These two are empty if they need more text.
std::optional<bool> starts_event(std::string_view text, std::size_t brace, bool is_outside) {
  const char before = previous_visible(text, brace);
  const char after = next_visible(text, brace + 1);
  if (after == '\0' && trimmed(text.substr(brace + 1)).empty()) return std::nullopt;
  if (after != '"') return false;
  if (is_outside && before != ':') return true;
  if (before == ':' && text[brace - 1] != '\n') return false;
  const ObjectScan scan = scan_object(text.substr(brace));
  if (!scan.has_phase && scan.outcome == Outcome::cut) return std::nullopt;
  return scan.has_phase;
}

std::optional<bool> ends_array(std::string_view text, std::size_t bracket) {
  const char before = previous_visible(text, bracket);
  if (before != '}' && before != ',' && text[bracket - 1] != '\n') return false;
  if (trimmed(text.substr(bracket + 1)).empty()) return std::nullopt;
  const char after = next_visible(text, bracket + 1);
  return after == '}' || after == ',';
}

}  // namespace

char next_visible(std::string_view text, std::size_t from) {
  while (from < text.size() && is_blank(text[from])) ++from;
  return from < text.size() ? text[from] : '\0';
}

ObjectScan scan_object(std::string_view text) {
  bool has_phase = false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '{' || c == '[') {
      if (++depth > deepest_json) return {Outcome::damaged, at, has_phase};
    } else if (c == '}' || c == ']') {
      if (--depth == 0) return {Outcome::whole, at + 1, has_phase};
    } else if (c == '"') {
      const std::size_t quote = std::exchange(at, string_stop(text, at));
      if (at >= text.size()) break;
      if (text[at] != '"') return {Outcome::damaged, at, has_phase};
      const char after = next_visible(text, at + 1);
      if (after != '\0' && !contains(",:}]", {&after, 1})) return {Outcome::damaged, at, has_phase};
      has_phase = has_phase || (depth == 1 && after == ':' && text.substr(quote, at - quote) == "\"ph");
    }
  }
  return {Outcome::cut, text.size(), has_phase};
}

std::string_view guess_events(std::string_view shard) {
  Guesser guesser(shard);
  std::size_t first = shard.find('{');
  while (first != std::string_view::npos && guesser.event_size_at(first) == 0) first = shard.find('{', first + 1);
  if (first == std::string_view::npos) return shard.substr(0, 0);
  for (std::size_t last = shard.rfind('{'); last > first; last = shard.rfind('{', last - 1)) {
    if (const std::size_t size = guesser.event_size_at(last); size > 0) return shard.substr(first, last + size - first);
  }
  return shard.substr(0, 0);
}

// Quotes cannot be trusted here, so brackets are counted inside strings too.
std::optional<std::size_t> end_of_damage(std::string_view text, bool is_last) {
  std::ptrdiff_t braces = text.starts_with('{') ? 1 : 0;
  std::ptrdiff_t brackets = text.starts_with('[') ? 1 : 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const char c = text[at];
    std::optional<bool> found = false;
    if (c == '{') found = starts_event(text, at, braces++ <= 0);
    if (c == '}') --braces;
    if (c == '[') ++brackets;
    if (c == ']' && --brackets < 0) found = ends_array(text, at);
    if (!found && !is_last) return std::nullopt;
    if (found.value_or(c == ']')) return at;
  }
  return is_last ? std::optional(text.size()) : std::nullopt;
}

}  // namespace ranksight::chrome
