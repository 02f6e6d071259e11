// Single values as the reports spell them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ranksight::gasnet_trace {

// "512 B", "1.50 K"
std::string size_field(double bytes);

// "12.5 us", "1.5  s", "2.0min"
std::string time_field(double microseconds);

// Whole, or with as much of its fraction as fits in six columns.
std::string calls_field(std::uint64_t count, std::uint64_t threads);

// The printable ends of distinct paths, `width` columns long unless that would make two the same.
std::vector<std::string> path_ends(std::span<const std::string_view> paths, std::size_t width);

// Printable text in lines of `width` columns, broken at blanks and after hyphens. As in Perl, a hyphen may stick out.
std::vector<std::string_view> wrapped(std::string_view text, std::size_t width);

}  // namespace ranksight::gasnet_trace
