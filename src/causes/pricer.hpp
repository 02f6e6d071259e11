// What cures would save. Every replay is of a run that starts together and whose tracer holds nobody up.
#pragma once

#include <functional>

#include "causes/replay.hpp"
#include "causes/workers.hpp"

namespace ranksight {

class Pricer {
 public:
  Pricer(const Scope& scope, const WaitStates& waits, const std::vector<RankUse>& ranks);

  Outcome play(const Cure& cure) const { return play_all({cure}).front(); }
  std::vector<Outcome> play_all(std::vector<Cure> cures) const;

  // No call takes time, but to wait. Calls that never wait are left as they are if they take next to none.
  Cure ideal_network() const { return Cure{.has_ideal_network = true}.add(quick_calls_); }

  // Whether the main threads spend enough on a use for it to be worth a replay of its own.
  bool is_much(Use use) const;
  Int128 on_main_threads(Use use) const;

  // Without any cure.
  const Outcome& baseline() const { return baseline_; }

  // What `make` gives for each chosen rank, which its owner works out in parallel.
  std::vector<Relief> reliefs(const std::function<void(std::uint32_t rank, Relief&)>& make) const;

  // Takes out all that the main threads spend on one use. Empty if that is nothing.
  std::vector<Relief> without(Use use) const;

  // Takes these amounts, by rank, evenly out of the time in which the main threads are busy.
  std::vector<Relief> less_busy(std::span<const Time> amounts) const;

 private:
  void remove_use(Use use, std::uint32_t rank, Relief& relief) const;

  const Scope& scope_;
  const WaitStates& waits_;
  const std::vector<RankUse>& ranks_;
  Replay replay_;
  std::vector<Relief> undisturbed_;
  std::vector<Relief> quick_calls_;
  Outcome baseline_;
};

}  // namespace ranksight
