#include "read/hpctoolkit/call_paths.hpp"

#include <algorithm>
#include <climits>

#include "model/limits.hpp"

namespace ranksight::hpctoolkit {

FunctionId CallPaths::function(std::string_view name) {
  if (name == "<no activity>") return FunctionId::idle;
  return trace_.functions.intern(name.empty() ? unknown_function : name);
}

void CallPaths::locate(FunctionId function, std::string_view file, std::uint64_t line) {
  if (function == FunctionId::idle || line == 0 || file.empty() || file.size() > PATH_MAX) return;
  SiteId& site = trace_.functions.edit(function).defined_at;
  if (site == SiteId::none) site = trace_.sites.intern(file, line);
}

CallPaths::Frame CallPaths::call(Frame caller, FunctionId function) {
  if (function == FunctionId::idle) return Frame::root;
  context_limit.check(nodes_.size());
  nodes_.push_back({caller, function, pending});
  return static_cast<Frame>(nodes_.size() - 1);
}

void CallPaths::seal() {
  bind(0, Frame::root);
  const std::uint64_t affordable = 16 * frames_by_id_.size() + (1U << 20U);
  std::uint64_t greatest = 0;
  for (const auto& [id, frame] : frames_by_id_) {
    if (id < affordable) greatest = std::max(greatest, id);
  }
  resolved_ = std::vector<std::atomic<ContextId>>(greatest + 1);
  for (std::atomic<ContextId>& context : resolved_) context.store(pending, std::memory_order_relaxed);
}

ContextId CallPaths::context_of(Frame frame) {
  const std::scoped_lock lock(mutex_);
  std::vector<Node*> inner_first;
  Node* node = &nodes_[raw(frame)];
  for (; node->context == pending; node = &nodes_[raw(node->caller)]) inner_first.push_back(node);
  ContextId context = node->context;
  for (; !inner_first.empty(); inner_first.pop_back()) {
    context = inner_first.back()->context = trace_.contexts.child(context, inner_first.back()->function);
  }
  return context;
}

ContextId CallPaths::context_of_id(std::uint32_t id, FunctionId function) {
  const FunctionId owner = function == FunctionId::idle ? trace_.functions.intern("<no activity>") : function;
  return trace_.contexts.child(trace_.contexts.child(ContextId::idle, owner),
                               trace_.functions.intern(std::to_string(id)));
}

std::optional<ContextId> CallPaths::resolve(std::uint32_t id) {
  const auto found = frames_by_id_.find(id);
  if (found == frames_by_id_.end() && contexts_ == Contexts::paths) return std::nullopt;
  const Frame frame = found == frames_by_id_.end() ? Frame::root : found->second;
  const ContextId context =
      contexts_ == Contexts::paths ? context_of(frame) : context_of_id(id, nodes_[raw(frame)].function);
  if (id < resolved_.size()) resolved_[id].store(context, std::memory_order_release);
  return context;
}

ContextId CallPaths::unknown() {
  return trace_.contexts.child(ContextId::idle, trace_.functions.intern("<unknown context>"));
}

}  // namespace ranksight::hpctoolkit
