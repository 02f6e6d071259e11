// Extra work on some ranks that holds up the others: what several kinds of finding have in common.
#pragma once

#include "verdict/evidence/finding.hpp"
#include "verdict/evidence/sampled_work.hpp"

namespace ranksight {

struct ExtraWork {
  Rank rank = 0;
  std::optional<std::string> function{};  // none for the work between recorded calls
  double amount = 0;
  double usual = 0;  // the other ranks' median, in the steps that it struck
  bool spares_some_steps = false;
  bool is_spread = false;                  // over many functions: the figures are of all its work
  std::optional<CallPlace> before{};       // the call that most of it comes before
  std::optional<SampledExcess> sampled{};  // of the whole run, where `function` is known from samples
};

enum class Pattern { none, always, phase, few_steps, wanders };

// The steps that a delay strikes, counted from 1.
struct Strikes {
  std::size_t count = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t all = 0;
  std::optional<std::string> phase{};  // the function that marks them, unless they are the main loop's
};

struct Delay {
  std::vector<ExtraWork> extra{};  // the greatest few, in order
  std::optional<CallPlace> waiting_in{};
  std::optional<Rank> through{};  // a victim that passes most of it on
  bool weak = false;              // judged without following the waits
  Pattern pattern = Pattern::none;
  std::optional<Strikes> strikes{};
  std::optional<double> share_of_critical_path{};  // of a single rank
  bool is_on_one_host_of_several = false;
};

}  // namespace ranksight
