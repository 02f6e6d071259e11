#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/hash_map.hpp"
#include "model/trace.hpp"

namespace ranksight::hpctoolkit {

constexpr std::string_view unknown_function = "<unknown function>";

// What a record's context is: its call path, or else its innermost function with its id, in digits, below that.
enum class Contexts : std::uint8_t { paths, ids };

// A database's tree, and what its ids mean. It is mostly the profile's: a path enters the trace's own call tree only
// when a record uses it.
class CallPaths {
 public:
  enum class Frame : std::uint32_t { root = 0 };

  // For an id whose context is not known yet.
  static constexpr ContextId pending{0xFFFF'FFFF};

  explicit CallPaths(Trace& trace, Contexts contexts = Contexts::paths) : trace_(trace), contexts_(contexts) {}

  // From one thread, before `seal`. `<no activity>` is FunctionId::idle, whose frame is the root.
  FunctionId function(std::string_view name);
  void locate(FunctionId function, std::string_view file, std::uint64_t line);
  Frame call(Frame caller, FunctionId function);
  void bind(std::uint32_t id, Frame frame) { frames_by_id_.emplace(id, frame); }
  void seal();

  // From any thread, after `seal`. By id: the contexts that `resolve` has found, for all but outlying ids.
  std::span<const std::atomic<ContextId>> resolved() const { return resolved_; }

  // Empty if the tree has no such id.
  std::optional<ContextId> resolve(std::uint32_t id);

  // What stands for such ids.
  ContextId unknown();

 private:
  struct Node {
    Frame caller;
    FunctionId function;
    ContextId context;
  };

  ContextId context_of(Frame frame);
  ContextId context_of_id(std::uint32_t id, FunctionId function);

  Trace& trace_;
  Contexts contexts_;
  std::mutex mutex_;
  std::vector<Node> nodes_{{Frame::root, FunctionId::idle, ContextId::idle}};
  IntegerMap<Frame> frames_by_id_;
  std::vector<std::atomic<ContextId>> resolved_;
};

}  // namespace ranksight::hpctoolkit
