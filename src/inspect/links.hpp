// From one place on the timeline to those that are tied to it. Times are the run's.
#pragma once

#include "causes/wait_states.hpp"

namespace ranksight {

struct Link {
  enum class Kind : std::uint8_t { awaited, send, receive, launch, kernel };

  Kind kind = Kind::awaited;
  LaneId lane{};
  Time time = 0;    // within the call there
  Time waited = 0;  // for it
};

// Of the call that communicates at that time: what it has waited for, and the other ends of its messages. In a team,
// only this process's ranks have any.
std::vector<Link> message_links(const Scope& scope, const WaitStates& waits, LaneId lane, Time time);

// From a kernel or a copy to its launch, and from a call of the host to what it and its callees launch.
std::vector<Link> launch_links(const Index& index, const Clocks& clocks, LaneId lane, const Window& call);

// The first transfer of these lanes that passes `test`, from the window's begin on. `test` is called from any thread.
std::optional<Transfer> first_transfer(const Index& index, const Clocks& clocks, std::span<const LaneId> lanes,
                                       const Window& window, const std::function<bool(const Transfer&)>& test);

}  // namespace ranksight
