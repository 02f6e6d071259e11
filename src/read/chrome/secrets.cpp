#include "read/chrome/secrets.hpp"

#include <algorithm>
#include <array>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "read/secrets.hpp"

namespace ranksight::chrome {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

constexpr auto secret_words =
    std::to_array<std::string_view>({"TOKEN", "SECRET", "PASSW", "_KEY", "CREDENTIAL", "PATH="});

bool has_secret_word(std::string_view text) {
  return std::ranges::any_of(secret_words, [&](std::string_view word) { return contains(text, word); });
}

bool is_secret_key(std::string_view key) {
  if (key.size() < 3) return false;
  // No variable's name has a blank, and "Command Queue" or "token count" is harmless.
  if (contains(key, " ")) return names_credential(key);
  return has_secret_word(key) || key == "PATH" || key.ends_with("envvars") || names_private_data(key);
}

bool is_secret_member(std::string_view key, element value) { return !value.is_number() && is_secret_key(key); }

// An environment under any name has a PATH, and an entry of one in a list is NAME=VALUE. A command has --options.
bool is_secret_value(element value) {
  std::string_view text;
  if (value.get(text) == simdjson::SUCCESS) {
    return holds_credential(text) ||
           ((contains(text, "=") || contains(text, "--")) && (has_secret_word(text) || names_private_data(text)));
  }
  return value.is_object() && value["PATH"].is_string();
}

}  // namespace

bool may_hold_secrets(std::string_view text) {
  return has_secret_word(text) || contains(lower_case(text), "\"env") || holds_credential(text);
}

// The parser bounds the depth.
bool may_hold_secrets(element value) {
  if (value.type() == element_type::OBJECT) {
    for (const auto [key, member] : simdjson::dom::object(value)) {
      if (is_secret_member(key, member) || may_hold_secrets(member)) return true;
    }
  } else if (value.type() == element_type::ARRAY) {
    for (const element item : simdjson::dom::array(value)) {
      if (may_hold_secrets(item)) return true;
    }
  }
  return value.is_string() && is_secret_value(value);
}

void append_without_secrets(element value, std::string& out) {
  if (!value.is_object() || is_secret_value(value)) {
    out += may_hold_secrets(value) ? R"({"withheld":true})" : simdjson::minify(value);
    return;
  }
  out += '{';
  for (std::string_view separator; const auto [key, member] : simdjson::dom::object(value)) {
    if (is_secret_member(key, member)) continue;
    out.append(std::exchange(separator, ",")).append(json_string(key)).append(":");
    append_without_secrets(member, out);
  }
  out += '}';
}

}  // namespace ranksight::chrome
