#pragma once

#include "verdict/evidence/finding.hpp"
#include "verdict/evidence/sampled_work.hpp"

namespace ranksight {

// The ranks have unequal shares of the work. The focus is on those with more than theirs.
struct Imbalance {
  static constexpr std::string_view kind = "imbalance";
  static std::vector<Found<Imbalance>> find(const Evidence& evidence);

  bool moves = false;             // their totals are alike, and which have more changes from step to step
  bool is_between_calls = false;  // most of the unevenness is in work that no function records
  std::optional<CallPlace> before{};
  std::vector<Rank> idle{};
  Time mean = 0;  // work of a rank
  Time most = 0;
  Time least = 0;
  std::optional<CallPlace> waiting_in{};
  bool weak = false;                       // judged without following the waits
  std::optional<SampledExcess> sampled{};  // of the busiest rank, against those with less than their share
};

}  // namespace ranksight
