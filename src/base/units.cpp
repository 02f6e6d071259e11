#include "base/units.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>
#include <span>

#include "base/decimal.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

constexpr std::array<std::string_view, 4> time_units = {"ns", "us", "ms", "s"};
constexpr std::array<std::string_view, 7> size_units = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

// The number, and the letters after it in lower case.
std::pair<std::string_view, std::string> split_unit(std::string_view text) {
  text = trimmed(text);
  std::size_t size = text.size();
  while (size > 0 && is_letter(text[size - 1])) --size;
  return {trimmed(text.substr(0, size)), lower_case(text.substr(size))};
}

std::string scaled_text(Int128 amount, double step, std::span<const std::string_view> units) {
  auto value = static_cast<double>(amount);
  std::size_t unit = 0;
  for (; std::abs(value) >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
  int decimals = 0;
  if (unit > 0 && std::abs(value) < 99.95) decimals = std::abs(value) < 9.995 ? 2 : 1;
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::optional<std::int64_t> parse_duration(std::string_view text) {
  const auto [number, unit] = split_unit(text);
  if (unit.empty()) return parse_decimal(number, 9);
  for (std::size_t step = 0; step < time_units.size(); ++step) {
    if (unit == time_units[step]) return parse_decimal(number, 3 * static_cast<int>(step));
  }
  return std::nullopt;
}

std::optional<double> parse_bandwidth(std::string_view text) {
  const std::optional<std::int64_t> thousandths = parse_decimal(trimmed(text), 3);
  return thousandths > 0 ? std::optional(share(*thousandths, 1000)) : std::nullopt;
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  const auto [number, unit] = split_unit(text);
  const std::optional<std::int64_t> thousandths = parse_decimal(number, 3);
  if (!thousandths || *thousandths < 0) return std::nullopt;
  for (std::size_t step = 0; step < size_units.size(); ++step) {
    const std::string full = lower_case(size_units[step]);
    const std::string letter = full.substr(0, 1);
    if (unit != full && unit != letter && unit != letter + "b" && !unit.empty()) continue;
    const Int128 bytes = (Int128{*thousandths} << (10 * step)) / 1000;
    if (bytes <= std::numeric_limits<std::int64_t>::max()) return static_cast<std::uint64_t>(bytes);
  }
  return std::nullopt;
}

std::string duration_text(Int128 nanoseconds) { return scaled_text(nanoseconds, 1000, time_units); }

std::string size_text(Int128 bytes) { return scaled_text(bytes, 1024, size_units); }

std::string percent_text(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string count_text(Int128 count) {
  std::string text = fmt::format("{}", count);
  for (std::size_t at = text.size(); at > 3 && is_digit(text[at - 4]);) text.insert(at -= 3, ",");
  return text;
}

std::string counted(Int128 count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

}  // namespace ranksight
