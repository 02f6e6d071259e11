// Work that a rank has more of than its peers, beyond what the noise explains. Whether it holds anyone up is not asked
// here.
#pragma once

#include <vector>

#include "model/functions.hpp"
#include "verdict/evidence/judged.hpp"
#include "verdict/evidence/work_table.hpp"

namespace ranksight {

enum class Occasion {
  steady,    // in a run of steps, or throughout
  spikes,    // in single steps
  start_up,  // only in the first
};

struct Excess {
  std::uint32_t rank = 0;
  std::size_t column = 0;  // the total's, if it is spread over many functions
  Occasion occasion = Occasion::steady;
  bool by_role = false;         // the rank is a master, or does a job of its own
  std::vector<float> by_bin{};  // 0 where it did not strike
  double amount = 0;
  double usual = 0;         // the peers' median work in the bins that it struck
  double significance = 0;  // in standard errors
};

// A rank's peers are the others that run the same function. A master is not among anyone's peers.
std::vector<Excess> find_excesses(const Judged& judged, const FunctionTable& functions, const WorkTable& table);

}  // namespace ranksight
