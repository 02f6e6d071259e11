// GASNet's traces and allocation reports, of GASNet-1 and GASNet-EX.
#pragma once

#include <map>
#include <span>
#include <string>

#include "read/format.hpp"

namespace ranksight::gasnet {

extern const Format format;

enum class TornLines : std::uint8_t {
  skip,
  salvage,  // count the first number after the colon; only for sums, since the time may be lost
};

// What the model has no place for.
struct Facts {
  std::map<Rank, std::map<std::string, std::int64_t>> threads;  // with a magic line: by node, each id's number
  bool titanium = false;
};

// As `format.read`.
Facts read_with_facts(std::span<const Input> inputs, Reading& reading, TornLines torn_lines);

constexpr Flaw taken_for_startup{
    "taken_for_startup", "event",
    "without a source line taken for start-up, since the file has no magic line; --internal (-i in gasnet_trace) "
    "shows such events"};

}  // namespace ranksight::gasnet
