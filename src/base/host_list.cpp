#include "base/host_list.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "base/text.hpp"

namespace ranksight {
namespace {

struct HostNumber {
  std::string digits;
  std::uint64_t value;

  bool operator<(const HostNumber& other) const {
    return digits.size() != other.digits.size() ? digits.size() < other.digits.size() : value < other.value;
  }

  // A range pads each number to the width of its first.
  bool continues(const HostNumber& first, const HostNumber& last) const {
    return value == last.value + 1 && digits.size() == std::max(first.digits.size(), std::to_string(value).size());
  }
};

std::string ranges_text(const std::set<HostNumber>& numbers) {
  std::vector<std::string> ranges;
  for (auto next = numbers.begin(); next != numbers.end();) {
    const auto first = next;
    auto last = next++;
    while (next != numbers.end() && next->continues(*first, *last)) last = next++;
    ranges.push_back(first == last ? first->digits : first->digits + "-" + last->digits);
  }
  return numbers.size() == 1 ? ranges.front() : "[" + joined(ranges, ",") + "]";
}

}  // namespace

std::string host_list(std::span<const std::string> hosts) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::size_t longest_number = 18;
  // By the text before and after the last number of the name proper, which ends at a dot.
  std::map<std::pair<std::string, std::string>, std::set<HostNumber>> families;
  std::set<std::string> unnumbered;
  for (const std::string& host : hosts) {
    const std::size_t end = host.find_last_of(digits, host.find('.')) + 1;
    const std::size_t begin = end == 0 ? 0 : host.find_last_not_of(digits, end - 1) + 1;
    const std::string number = host.substr(begin, end - begin);
    if (number.empty() || number.size() > longest_number) {
      unnumbered.insert(host);
    } else {
      families[{host.substr(0, begin), host.substr(end)}].insert({number, std::stoull(number)});
    }
  }
  std::vector<std::string> parts(unnumbered.begin(), unnumbered.end());
  for (const auto& [around, numbers] : families) parts.push_back(around.first + ranges_text(numbers) + around.second);
  std::ranges::sort(parts, natural_less);
  return joined(parts, ",");
}

}  // namespace ranksight
