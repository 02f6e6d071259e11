#include "model/call_tree.hpp"

#include "base/memory_limit.hpp"
#include "model/limits.hpp"

namespace ranksight {

constexpr std::uint64_t bytes_for_a_path = 256;  // here and in the analyses

ContextId CallTree::child(ContextId parent, FunctionId function) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t key = pack(raw(parent), raw(function));
  if (const auto found = children_.find(key); found != children_.end()) return found->second;

  const std::uint32_t depth = (*this)[parent].depth + 1;
  depth_limit.check(depth);
  context_limit.check(size());
  require_memory(size(), bytes_for_a_path, "call paths");
  if (raw(function) >= least_depth_.size()) least_depth_.resize(raw(function) + 1, depth_limit.most);
  least_depth_[raw(function)] = std::min(least_depth_[raw(function)], depth);
  const ContextId id{contexts_.append({parent, function, depth, is_on_stack(parent, function)})};
  children_.emplace(key, id);
  return id;
}

bool CallTree::is_on_stack(ContextId id, FunctionId function) const {
  for (; (*this)[id].depth >= least_depth_[raw(function)]; id = (*this)[id].parent) {
    if ((*this)[id].function == function) return true;
  }
  return false;
}

std::vector<FunctionId> CallTree::stack(ContextId id) const {
  std::vector<FunctionId> functions((*this)[id].depth);
  for (; id != ContextId::idle; id = (*this)[id].parent) functions[(*this)[id].depth - 1] = (*this)[id].function;
  return functions;
}

}  // namespace ranksight
