// Times, sizes and counts as people type and read them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/integers.hpp"

namespace ranksight {

// Nanoseconds of "1.5ms"; a bare number is seconds.
std::optional<std::int64_t> parse_duration(std::string_view text);

// Bytes of "512M" or "2GiB", in powers of 1024; a bare number is bytes.
std::optional<std::uint64_t> parse_size(std::string_view text);

// MiB/s above 0.
std::optional<double> parse_bandwidth(std::string_view text);

// Three significant digits: "17.5 ms", "1.50 KiB".
std::string duration_text(Int128 nanoseconds);
std::string size_text(Int128 bytes);

// "27.0%" of 0.27.
std::string percent_text(double fraction);

// "1,234,567".
std::string count_text(Int128 count);

// "1 rank", "4,096 ranks".
std::string counted(Int128 count, std::string_view noun);

}  // namespace ranksight
