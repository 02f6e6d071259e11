// GASNet's traces and allocation reports, of GASNet-1 and GASNet-EX.
#pragma once

#include <map>
#include <span>
#include <string>

#include "read/format.hpp"

namespace ranksight::gasnet {

extern const Format format;

// Where gasnet_trace.pl reads a trace in a way of its own.
enum class Rules : std::uint8_t {
  // A torn line is skipped. Start-up ends at each node's own magic line. Several runs are refused.
  ranksight,
  // A torn line counts by the first number after its colon, and has no time. Any node's magic line ends start-up.
  script,
};

// What the model has no place for.
struct Facts {
  std::map<Rank, std::map<std::string, std::int64_t>> threads;  // with a magic line: by node, each id's number
  bool titanium = false;
};

// As `format.read`.
Facts read_with_facts(std::span<const Input> inputs, Reading& reading, Rules rules);

constexpr Flaw taken_for_startup{
    "taken_for_startup", "event",
    "without a source line taken for start-up, since the file has no magic line; --internal (-i in gasnet_trace) "
    "shows such events"};

}  // namespace ranksight::gasnet
