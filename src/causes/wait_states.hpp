// How long each call waits, and for whom.
#pragma once

#include <span>
#include <vector>

#include "causes/scope.hpp"

namespace ranksight {

// The call that arrives last of those that others wait for.
struct Meeting {
  Time last_ready = std::numeric_limits<Time>::min();  // in the run's time
  CallRef last;
  std::uint32_t contributors = 0;
};

struct CallWait {
  WaitSplit split;
  CallRef cause;  // what it waited for last, if it waited
  Time cause_ready = 0;
};

class WaitStates {
 public:
  explicit WaitStates(const Scope& scope);

  const Meeting& meeting(std::uint32_t number) const { return meetings_[number]; }

  // Of a call of this process. From its begin until its cause is ready, and never longer than the call.
  CallWait of(const CallRef& ref) const;

  Time ready_time(const CallRef& ref) const { return place(ref, scope_.graph[ref].ready); }
  Time ready_time(const Edge& edge) const { return place(edge.cause, edge.ready); }

  // Whether an edge can have held up the end of a call with these times. A send that ended before its receive was
  // posted needed none, and a cause that comes after the end is a fault of the clocks.
  bool binds(const Edge& edge, const Window& call) const {
    const Time ready = ready_time(edge);
    switch (edge.type) {
      case EdgeType::message:
      case EdgeType::probe:
      case EdgeType::signal:
        return ready <= call.end;
      case EdgeType::receive_posted:
      case EdgeType::progress:
        return ready > call.begin && ready < call.end;
      case EdgeType::collective:
      case EdgeType::turn:
        break;
    }
    return false;
  }

  Window times_of(const CallRef& ref) const {
    return {place(ref, scope_.graph[ref].begin), place(ref, scope_.graph[ref].end)};
  }

 private:
  Time place(const CallRef& ref, Time time) const { return scope_.place(scope_.graph.rank_of(ref), time); }

  const Scope& scope_;
  std::vector<Meeting> meetings_;
};

}  // namespace ranksight
