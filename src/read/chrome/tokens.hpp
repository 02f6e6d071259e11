#pragma once

#include <cstdint>
#include <string_view>

#include "read/chrome/boundaries.hpp"
#include "read/chrome/fields.hpp"

namespace ranksight::chrome {

// Walks the places at which simdjson found tokens to start. It checks all structure, where counting brackets could pass
// over whole events after a stray quote. It does not check scalars: Python writes NaN.
//
// The text must start with a brace and end with one. After its own places come two that are 0, at which any walk fails.
class Tokens {
 public:
  Tokens(const char* text, const std::uint32_t* places) : text_(text), next_(places) {}

  const std::uint32_t* position() const { return next_; }

  bool take(char c) {
    if (text_[*next_] != c) return false;
    ++next_;
    return true;
  }

  // After its opening brace, of an event that is not empty.
  bool take_fields(Fields& fields) {
    do {
      const char* const key = text_ + *next_ + 1;
      if (!take('"') || !take(':')) return false;
      const std::uint32_t* const value = next_;
      if (!take_value(1)) return false;
      if (std::string_view* const field = fields.find(key)) *field = text_between(*value, *next_);
    } while (take(','));
    return take('}');
  }

 private:
  std::string_view text_between(std::uint32_t begin, std::uint32_t end) const {
    while (end > begin && static_cast<unsigned char>(text_[end - 1]) <= ' ') --end;
    return {text_ + begin, end > begin ? end - begin : 0};
  }

  bool take_value(int depth) {
    const char first = text_[*next_++];
    if (first <= '9') return first != ',';
    if (first != '{' && first != '[') return first != ':' && first != '}' && first != ']';
    const std::uint32_t* const after = after_members(*this, first == '{', depth + 1);
    if (after) next_ = after;
    return after != nullptr;
  }

  // Null if they are not sound. It walks a copy, so that the caller's can stay in registers.
  [[gnu::noinline, gnu::flatten]] static const std::uint32_t* after_members(Tokens tokens, bool is_object, int depth) {
    const char closer = is_object ? '}' : ']';
    if (depth > deepest_json) return nullptr;
    if (tokens.take(closer)) return tokens.next_;
    do {
      if (is_object && (!tokens.take('"') || !tokens.take(':'))) return nullptr;
      if (!tokens.take_value(depth)) return nullptr;
    } while (tokens.take(','));
    return tokens.take(closer) ? tokens.next_ : nullptr;
  }

  const char* text_;
  const std::uint32_t* next_;
};

}  // namespace ranksight::chrome
