#include "read/chrome/repair.hpp"

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "read/chrome/boundaries.hpp"

namespace ranksight::chrome {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool starts_with_key(std::string_view text) {
  if (!text.starts_with('"')) return false;
  const std::size_t quote = text.find('"', 1);
  return quote != nowhere && next_visible(text, quote + 1) == ':';
}

// Whether `after` can follow a value inside the bracket `parent`.
bool follows_value(std::string_view after, char parent) {
  after = trimmed(after);
  if (after.starts_with(',')) return parent == '[' || starts_with_key(trimmed(after.substr(1)));
  if (!after.starts_with(parent == '[' ? ']' : '}')) return false;
  const char next = next_visible(after, 1);
  return next == '\0' || next == ',' || next == '}' || next == ']';
}

// Of the string with which `text` starts, if its escapes are meant as such.
std::size_t first_unescaped_quote(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2U : 1U) {
    if (text[at] == '"') return at;
  }
  return nowhere;
}

// Appends the string with which `text` starts, and gives its size; 0 if it has no end.
std::size_t copy_string(std::string_view text, char parent, bool is_key, EventParser& parser, std::string& out) {
  const auto closes = [&](std::size_t quote) { return is_key || follows_value(text.substr(quote + 1), parent); };
  std::size_t end = first_unescaped_quote(text);
  if (end != nowhere && closes(end) && parser.string_of(text.substr(0, end + 1))) {
    out += text.substr(0, end + 1);
    return end + 1;
  }
  end = text.find('"', 1);
  while (end != nowhere && !closes(end)) end = text.find('"', end + 1);
  if (end == nowhere) return 0;
  out += json_string(text.substr(1, end - 1));
  return end + 1;
}

}  // namespace

std::string with_strings_escaped(std::string_view event, EventParser& parser) {
  const std::string valid = valid_utf8(event);
  std::string out;
  std::string open;
  char before = '\0';
  for (std::string_view rest = valid; !rest.empty();) {
    const char c = rest.front();
    std::size_t size = 1;
    if (c == '"' && !open.empty()) {
      size = copy_string(rest, open.back(), open.back() == '{' && before != ':', parser, out);
      if (size == 0) return {};
    } else {
      if (c == '{' || c == '[') open += c;
      if ((c == '}' || c == ']') && !open.empty()) open.pop_back();
      out += c;
    }
    if (!is_blank(c)) before = c;
    rest.remove_prefix(size);
  }
  return out;
}

}  // namespace ranksight::chrome
