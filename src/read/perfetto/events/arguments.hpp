// An event's debug annotations. Damaged ones count as none, since only some commands read them and all must agree.
#pragma once

#include <string>

#include "read/perfetto/events/track_event.hpp"

namespace ranksight::perfetto {

// Makes `json` an object, or empty. If any of them may be a part of the job's environment or command line, it gets
// only those that are plain numbers.
void write_arguments(const TrackEvent& event, const IncrementalState& state, std::string& json);

// JSON has no infinity.
std::string json_number(double number);

struct RocmArguments {
  std::int32_t agent = -1;
  std::int32_t source_agent = -1;
  std::int32_t target_agent = -1;
  std::uint64_t size = 0;
  std::uint64_t correlation = 0;
};

RocmArguments rocm_arguments_of(const TrackEvent& event, const IncrementalState& state);

}  // namespace ranksight::perfetto
