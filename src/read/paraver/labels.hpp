// The names that a trace's .pcf and .row files give to its numbers.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ranksight::paraver {

// The event types whose values are MPI calls; 0 ends the call.
constexpr std::uint64_t first_call_type = 50'000'001;
constexpr std::uint64_t collective_call_type = 50'000'002;
constexpr std::uint64_t last_call_type = 50'000'005;

struct Labels {
  std::map<std::uint64_t, std::string> states;
  std::map<std::uint64_t, std::uint32_t> state_colours;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> calls;  // by event type and value
  std::vector<std::string> nodes;
  std::vector<std::string> threads;  // in the order of the trace's header

  void read_pcf(std::string_view text);
  void read_row(std::string_view text);

  // Paraver's standard name where the .pcf has none.
  std::string state_name(std::uint64_t state) const;
};

bool looks_like_pcf(std::string_view head);
bool looks_like_row(std::string_view head);

}  // namespace ranksight::paraver
