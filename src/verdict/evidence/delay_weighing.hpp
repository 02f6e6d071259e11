#pragma once

#include "verdict/evidence/appraiser.hpp"
#include "verdict/evidence/delay.hpp"

namespace ranksight {

// Some suspects of one loop, to be weighed together.
struct Charge {
  Lineup guilty;
  double least_cost = 0;  // as a share of the run
  Lineup mended{};        // taken to be as fast as the rest already
  bool wanders = false;
  bool has_pattern = false;
};

// Empty unless they cost enough. `lost` is the others' waiting.
std::optional<Found<Delay>> weigh(const Charge& charge, const Loop& loop, const Evidence& evidence);

// Adds it as a finding of one kind, if it costs enough, and returns whether it does.
template <class Kind>
bool press(const Charge& charge, const Loop& loop, const Evidence& evidence, std::vector<Found<Kind>>& found) {
  std::optional<Found<Delay>> delay = weigh(charge, loop, evidence);
  if (delay) {
    found.push_back(
        {Kind{std::move(delay->facts)}, std::move(delay->focus), delay->lost, delay->saving, std::move(delay->claim)});
  }
  return delay.has_value();
}

}  // namespace ranksight
