#include "apps/compat/gasnet_trace/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "base/integers.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"

namespace ranksight::gasnet_trace {
namespace {

std::string with_point(std::string digits, std::size_t decimals) {
  if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
  return digits.insert(digits.size() - decimals, 1, '.');
}

// As printf's %.Nf, for N up to 2.
std::string with_unit(double value, int decimals, std::string_view unit) {
  std::array<char, 64> text{};  // sums have at most 39 digits
  char* end = text.data();
  const double scaled = value * std::array{1.0, 10.0, 100.0}.at(static_cast<std::size_t>(decimals)) + 0.5;
  const auto digits = static_cast<std::uint32_t>(std::min(scaled, 1e9));
  if (const double fraction = scaled - digits; fraction < 1e-6 || fraction > 1 - 1e-6) {
    // Only near a tie, or past the limit, does it take the slow and exact way.
    end = std::to_chars(end, text.end(), value, std::chars_format::fixed, decimals).ptr;
  } else if (end = std::to_chars(end, text.end(), digits).ptr; decimals > 0) {
    return with_point({text.data(), end}, static_cast<std::size_t>(decimals)).append(unit);
  }
  return {text.data(), std::ranges::copy(unit, end).out};
}

std::size_t shared_end(const std::string& one, const std::string& other) {
  const std::size_t most = std::min(one.size(), other.size());
  std::size_t size = 0;
  while (size < most && one[one.size() - 1 - size] == other[other.size() - 1 - size]) ++size;
  return size;
}

}  // namespace

std::string size_field(double bytes) {
  if (bytes < 1024) return with_unit(bytes, 0, " B");
  for (const std::string_view unit : {" K", " M", " G"}) {
    bytes /= 1024;
    if (bytes < 1024) return with_unit(bytes, 2, unit);
  }
  return with_unit(bytes / 1024, 2, " T");
}

std::string time_field(double microseconds) {
  if (microseconds < 1e3) return with_unit(microseconds, 1, " us");
  if (microseconds < 1e6) return with_unit(microseconds / 1e3, 1, " ms");
  if (microseconds < 60e6) return with_unit(microseconds / 1e6, 1, "  s");
  return with_unit(microseconds / 60e6, 1, "min");
}

std::string calls_field(std::uint64_t count, std::uint64_t threads) {
  if (count % threads == 0) return std::to_string(count / threads);
  const double calls = share(count, threads);
  if (calls < 1e-4) return fmt::format("{:.0e}", calls);
  const std::string text = fmt::format("{:.15g}", calls);
  return text.substr(0, std::max<std::size_t>(6, text.find('.')));
}

std::vector<std::string> path_ends(std::span<const std::string_view> paths, std::size_t width) {
  std::vector<std::string> names(paths.size());
  std::ranges::transform(paths, names.begin(), printable);

  // In this order, the name that shares the longest end with another is next to it.
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t one, std::size_t other) {
    return std::lexicographical_compare(names[one].rbegin(), names[one].rend(), names[other].rbegin(),
                                        names[other].rend());
  });
  std::vector<std::string> ends(names.size());
  for (std::size_t at = 0; at < order.size(); ++at) {
    const std::string& name = names[order[at]];
    const std::size_t shared = std::max(at > 0 ? shared_end(name, names[order[at - 1]]) : 0,
                                        at + 1 < order.size() ? shared_end(name, names[order[at + 1]]) : 0);
    std::string_view end = last_columns(name, width);
    if (shared >= end.size() && end.size() < name.size()) {
      const std::size_t slash =
          shared + 2 > name.size() ? std::string::npos : name.rfind('/', name.size() - shared - 2);
      end = std::string_view(name).substr(slash + 1);
    }
    ends[order[at]] = end;
  }
  return ends;
}

std::vector<std::string_view> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string_view> lines;
  while (!trimmed(text).empty()) {
    std::size_t size = first_columns(text, width).size();
    if (size < text.size() && text[size] == '-') {
      ++size;
    } else if (size < text.size() && text[size] != ' ') {
      if (const std::size_t gap = text.find_last_of(" -", size - 1); gap != std::string_view::npos) size = gap + 1;
    }
    if (!trimmed(text.substr(0, size)).empty()) lines.push_back(text.substr(0, size));
    text = text.substr(std::min(text.size(), text.find_first_not_of(' ', size)));
  }
  return lines;
}

}  // namespace ranksight::gasnet_trace
