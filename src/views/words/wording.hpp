#pragma once

#include <string>
#include <vector>
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// A finding in plain sentences, in which a function's name stands between backticks.
struct Wording {
  std::string kind{};
  Focus focus{};
  std::optional<Int128> lost{};
  std::optional<Time> saving{};
  std::optional<Cause> cause{};
  std::vector<std::string> sentences{};  // the first is the headline

  std::string advice{};  // what people usually do about it
  std::vector<std::string> evidence{};
  std::string pattern{};                 // always, phase, few_steps or wanders; empty where it does not apply
  bool weak = false;                     // judged without following the waits
  bool accuses = false;                  // it names a rank or a host as at fault
  std::string command{};                 // the ranksight command that shows it
  std::string shown_ranks{};             // the --ranks of that command, if it has any
  std::vector<std::string> arguments{};  // its further arguments
  std::size_t listed = 0;                // so many of the last sentences are items of a list
};

}  // namespace ranksight
