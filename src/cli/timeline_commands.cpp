// The commands that ask an index about places in time.
#include <memory>

#include "cli/session.hpp"
#include "views/stacks.hpp"

namespace ranksight {

Command stack_command() {
  const auto time = std::make_shared<Time>();
  return {"stack",
          "The call stack of every lane at one time",
          "run/traces.otf2 --at 1.5s",
          {required(time_flag("--at", "The time; 0 is the earliest record", *time))},
          [time](const Options& options) {
            Session session(options, Access::by_time);
            session.warn_if_outside_run({*time, *time + 1});
            const std::vector<LaneStack> stacks =
                stacks_at(session.index(), session.selection(), session.clocks(), *time);
            return session.show(stacks_answer(stacks, *time, session.trace(), options.top));
          }};
}

}  // namespace ranksight
