#include "base/unicode.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

namespace ranksight {
namespace {

struct Character {
  std::string_view bytes;
  utf8proc_int32_t code;  // negative for a byte that is not UTF-8

  std::size_t width() const { return code < 0x80 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(code)); }
};

Character take_character(std::string_view& text) {
  utf8proc_int32_t code = -1;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     static_cast<utf8proc_ssize_t>(text.size()), &code);
  const Character character{text.substr(0, size > 0 ? static_cast<std::size_t>(size) : 1), code};
  text.remove_prefix(character.bytes.size());
  return character;
}

bool steers_a_terminal(utf8proc_int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const Character character = take_character(text);
    valid += character.code < 0 ? "\xEF\xBF\xBD" : character.bytes;
  }
  return valid;
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    if (text.front() >= ' ' && text.front() <= '~') {
      shown += text.front();
      text.remove_prefix(1);
    } else if (const Character character = take_character(text);
               character.code >= 0 && !steers_a_terminal(character.code)) {
      shown += character.bytes;
    } else if (character.bytes.size() == 1) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(character.bytes.front()));
    } else {
      shown += fmt::format("\\u{:04x}", character.code);
    }
  }
  return shown;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text).width();
  return width;
}

std::string_view first_columns(std::string_view text, std::size_t width) {
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = take_character(rest);
    if (character.width() > width) break;
    width -= character.width();
    size += character.bytes.size();
  }
  return text.substr(0, size);
}

std::string_view last_columns(std::string_view text, std::size_t width) {
  for (std::size_t left = display_width(text); left > width;) left -= take_character(text).width();
  return text;
}

}  // namespace ranksight
