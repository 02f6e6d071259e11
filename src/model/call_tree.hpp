#pragma once

#include <mutex>
#include <vector>

#include "base/append_only.hpp"
#include "base/hash_map.hpp"
#include "model/ids.hpp"

namespace ranksight {

// One call stack.
struct Context {
  ContextId parent = ContextId::idle;
  FunctionId function = FunctionId::idle;  // the innermost
  std::uint32_t depth = 0;
  bool recursive = false;  // the function is further out on the stack too
};

// Every stack of a run, once. A child's id is greater than its parent's. Any thread may intern.
class CallTree {
 public:
  CallTree() { contexts_.append({}); }

  // Takes a lock: on a hot path, keep a map in front.
  ContextId child(ContextId parent, FunctionId function);

  std::uint32_t size() const { return contexts_.size(); }
  const Context& operator[](ContextId id) const { return contexts_[raw(id)]; }

  // Outermost first.
  std::vector<FunctionId> stack(ContextId id) const;

 private:
  bool is_on_stack(ContextId id, FunctionId function) const;

  std::mutex mutex_;
  AppendOnly<Context> contexts_;
  IntegerMap<ContextId> children_;
  std::vector<std::uint32_t> least_depth_;  // by function: no search for it need go further out
};

}  // namespace ranksight
