#include "base/decimal.hpp"

#include <algorithm>
#include <limits>

#include "base/integers.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

constexpr Int128 largest_result = std::numeric_limits<std::int64_t>::max();

// True for a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string_view take_digits(std::string_view& text) {
  const auto count = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// Of what follows the digits: nothing, or as in "e-3".
std::optional<std::int64_t> parse_exponent(std::string_view text) {
  if (text.empty()) return 0;
  if (to_lower(text.front()) != 'e') return std::nullopt;
  text.remove_prefix(1);
  const bool negative = take_sign(text);
  const auto size = parse_integer<std::uint32_t>(text);
  if (!size) return std::nullopt;
  return negative ? -std::int64_t{*size} : std::int64_t{*size};
}

}  // namespace

std::optional<std::int64_t> parse_decimal(std::string_view text, int scale) {
  const bool negative = take_sign(text);
  const std::string_view whole = take_digits(text);
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits(text);
  }
  const std::optional<std::int64_t> exponent = parse_exponent(text);
  if (!exponent || (whole.empty() && fraction.empty())) return std::nullopt;

  const auto digit = [&](std::size_t at) {
    if (at < whole.size()) return whole[at] - '0';
    return at - whole.size() < fraction.size() ? fraction[at - whole.size()] - '0' : 0;
  };
  // With 19 zeros after the digits, anything but 0 is too large already.
  const std::int64_t kept = std::ssize(whole) + std::min<std::int64_t>(scale + *exponent, std::ssize(fraction) + 19);
  if (kept < 0) return 0;
  Int128 value = 0;
  for (std::size_t at = 0; at < static_cast<std::size_t>(kept) && value <= largest_result; ++at) {
    value = 10 * value + digit(at);
  }
  if (digit(static_cast<std::size_t>(kept)) >= 5) ++value;
  if (value > largest_result) return std::nullopt;
  return static_cast<std::int64_t>(negative ? -value : value);
}

}  // namespace ranksight
