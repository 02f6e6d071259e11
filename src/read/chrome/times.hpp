// Microseconds as written, to exact nanoseconds.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "model/ids.hpp"

namespace ranksight::chrome {

// Digits below a nanosecond are kept until `ts` and `dur` are added, so that calls which end together still do.
struct FineTime {
  static constexpr std::int64_t parts = 1'000'000;

  Time nanoseconds = 0;
  std::int64_t rest = 0;  // in `parts` of a nanosecond

  Time rounded() const { return rest == 0 ? nanoseconds : nanoseconds + (rest + parts / 2) / parts; }
  FineTime operator+(const FineTime& other) const { return {nanoseconds + other.nanoseconds, rest + other.rest}; }
};

constexpr std::string_view unquoted(std::string_view token) {
  return token.size() >= 2 && token.front() == '"' ? token.substr(1, token.size() - 2) : token;
}

// Of a JSON token, after which comes a byte that is neither a digit nor a point. Empty unless it is a valid time.
inline std::optional<FineTime> parse_microseconds(std::string_view token) {
  static constexpr std::array<std::uint64_t, 4> scales = {1000, 100, 10, 1};
  constexpr std::ptrdiff_t most_digits = 16;
  if (token.empty()) return std::nullopt;
  const char* at = token.data();
  std::uint64_t value = 0;
  for (; is_digit(*at); ++at) value = 10 * value + static_cast<std::uint64_t>(*at - '0');
  const std::ptrdiff_t whole_digits = at - token.data();
  std::size_t decimals = 0;
  std::int64_t rest = 0;
  if (*at == '.') {
    for (++at; decimals < 3 && is_digit(*at); ++at, ++decimals) {
      value = 10 * value + static_cast<std::uint64_t>(*at - '0');
    }
    for (std::int64_t weight = FineTime::parts / 10; is_digit(*at); ++at, weight /= 10) rest += weight * (*at - '0');
  }
  value *= scales[decimals];
  if (at == token.data() + token.size() && whole_digits > 0 && whole_digits <= most_digits && value < time_limit) {
    return FineTime{static_cast<Time>(value), rest};
  }
  const std::optional<Time> time = parse_decimal(trimmed(unquoted(token)), 3);
  return time && is_valid_time(*time) ? std::optional(FineTime{*time}) : std::nullopt;
}

}  // namespace ranksight::chrome
