#pragma once

#include <vector>

#include "model/trace.hpp"
#include "read/otf2/archive/definitions.hpp"

namespace ranksight::otf2 {

// The function of each region. Regions of one name are one function.
class Regions {
 public:
  Regions(const Definitions& definitions, Trace& trace);

  // FunctionId::idle for a region that has no definition or no name.
  FunctionId function_of(OTF2_RegionRef region) const {
    if (region < dense_.size()) return dense_[region];
    const FunctionId* const found = look_up(sparse_, region);
    return found ? *found : FunctionId::idle;
  }

 private:
  std::vector<FunctionId> dense_;
  IntegerMap<FunctionId> sparse_;
};

}  // namespace ranksight::otf2
