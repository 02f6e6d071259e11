// The sections of an index that hold a Trace.
#pragma once

#include <vector>

#include "model/trace.hpp"
#include "store/container.hpp"

namespace ranksight {

// The ids that an index gives to things, by their ids in the trace. They follow from names, not from threads' timing.
class StoredIds {
 public:
  explicit StoredIds(const Trace& trace);

  FunctionId of(FunctionId id) const { return FunctionId{functions_[raw(id)]}; }
  ContextId of(ContextId id) const { return ContextId{contexts_[raw(id)]}; }
  SiteId of(SiteId id) const { return SiteId{sites_[raw(id)]}; }
  std::size_t context_count() const { return contexts_.size(); }

 private:
  std::vector<std::uint32_t> functions_;
  std::vector<std::uint32_t> contexts_;
  std::vector<std::uint32_t> sites_;
};

void write_definitions(const Trace& trace, const StoredIds& ids, ContainerWriter& writer);

// Into an empty trace: the format, lanes, warnings and all else whose size does not follow the program's. A lane's id
// is its number.
void read_outline(const Container& container, Trace& trace);

// Functions, contexts, sites and allocation reports.
void read_names(const Container& container, Trace& trace);

}  // namespace ranksight
