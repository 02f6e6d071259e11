#pragma once

#include <tuple>
#include <vector>

#include "model/ids.hpp"

namespace ranksight {

// The workers of one rank, the main thread first.
struct ThreadTeam {
  std::vector<std::uint32_t> lanes{};             // by number
  std::vector<Time> useful{};                     // of each
  Time serial = 0;                                // in which the main thread works alone
  FunctionId serial_function = FunctionId::idle;  // most of that
  FunctionId uneven_function = FunctionId::idle;  // of those that several run, the one that is shared out worst

  static auto members(auto& self) {
    return std::tie(self.lanes, self.useful, self.serial, self.serial_function, self.uneven_function);
  }
};

}  // namespace ranksight
