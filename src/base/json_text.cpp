#include "base/json_text.hpp"

#include <fmt/format.h>

#include "base/unicode.hpp"

namespace ranksight {

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : valid_utf8(text)) {
    if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f || (c == '/' && quoted.back() == '<') ||
        (c == '!' && quoted.back() == '<')) {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += c;
    }
  }
  return quoted + '"';
}

}  // namespace ranksight
