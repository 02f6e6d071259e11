#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "export/calls.hpp"

namespace ranksight {

// Finds the OTF2_CollectiveOp of a transfer. The model keeps only who waits for whom, so the call's name tells the
// rest.
class Otf2Operations {
 public:
  explicit Otf2Operations(const Cut& cut) : cut_(cut) {}

  // Of a transfer that `walk_calls` gave. Empty unless it has a kind of collective that OTF2 has an operation for.
  std::optional<std::uint8_t> of(const Transfer& transfer);

 private:
  struct DetailedCall {
    Time begin;
    std::uint8_t operation;
  };
  using DetailedCalls = std::map<std::pair<Collective, Time>, DetailedCall>;  // by kind and end
  class DetailReader;

  std::optional<std::uint8_t> from_details(const Transfer& transfer);

  const Cut& cut_;
  std::map<std::pair<FunctionId, Collective>, std::optional<std::uint8_t>> by_function_;
  std::optional<LaneId> detailed_lane_;
  DetailedCalls detailed_calls_;  // of that lane
};

}  // namespace ranksight
