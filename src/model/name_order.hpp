// Orders that depend on names alone, for whatever must not depend on the values of ids.
#pragma once

#include <vector>

#include "model/trace.hpp"

namespace ranksight {

// Idleness first.
std::vector<FunctionId> functions_by_name(const Trace& trace);

// The root first, each context before its children, and those by name.
std::vector<ContextId> contexts_by_name(const Trace& trace);

// Where each id is in `order`, by id.
template <class Id>
std::vector<std::uint32_t> positions_in(const std::vector<Id>& order) {
  std::vector<std::uint32_t> positions(order.size());
  for (std::uint32_t position = 0; position < order.size(); ++position) positions[raw(order[position])] = position;
  return positions;
}

}  // namespace ranksight
