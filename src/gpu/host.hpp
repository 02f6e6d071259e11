#pragma once

#include <functional>

#include "causes/scope.hpp"
#include "gpu/frames.hpp"
#include "gpu/rank_work.hpp"

namespace ranksight {

// The threads of one rank that drive its GPUs: the main one, and those that launch or communicate. Times are the run's.
class Host {
 public:
  // Gives the operations their launches, and `work` its waits and steps. `step` names the function that marks those,
  // if PyTorch's labels do not.
  Host(const Scope& scope, std::span<const PathMeaning> paths, std::uint32_t rank, const std::string& step,
       RankWork& work);

  // Calls visit(time, context, lane) for each piece of `within`, of the thread that is at work in it: `preferred` if
  // that is in some call, and else the one that has last begun or ended one.
  void for_each_piece(const Window& within, std::uint32_t preferred,
                      const std::function<void(const Window&, ContextId, std::uint32_t)>& visit) const;

 private:
  struct Thread {
    std::uint32_t lane = 0;
    std::vector<Step> steps{};
    mutable std::size_t found_last = 0;

    // How many are not later.
    std::size_t steps_until(Time time) const;
  };

  struct Launch {
    Time time = 0;
    std::uint64_t correlation = 0;
    std::uint32_t thread = 0;  // in `threads_`
  };

  std::vector<Launch> read_threads(const Scope& scope, std::uint32_t rank);
  std::vector<Launch> launches_by_order(RankWork& work) const;
  void tie_launches(std::vector<Launch> launches, RankWork& work) const;
  void add_synchronisations(RankWork& work) const;
  void add_steps(const Trace& trace, const std::string& step, RankWork& work) const;
  Window call_around(const Thread& thread, std::size_t place) const;

  std::span<const PathMeaning> paths_;
  std::vector<Thread> threads_;
};

}  // namespace ranksight
