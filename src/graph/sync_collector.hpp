#pragma once

#include <optional>
#include <vector>

#include "graph/graph.hpp"
#include "model/sink.hpp"
#include "model/trace.hpp"

namespace ranksight {

// One end of a message, before it is matched.
struct MessageEnd {
  std::uint64_t tag;
  Time posted;
  std::uint32_t peer;
  std::uint32_t communicator;
  CallRef ref;                             // the call that starts a send, or completes a receive
  std::uint32_t blocked_call = no_number;  // of a send: the call of the same lane that waits until it is done
  CallRef receive_posted{};                // of a send: the peer's call that asks for it
  std::uint32_t length = 0;                // of a send: see Edge
  Time ready = 0;                          // of a send: its call's, and once it is matched that of `receive_posted`
};

// A collective's `meeting` still holds its communicator.
struct LaneSync {
  LaneId lane{};
  std::span<SyncCall> calls;
  std::span<MessageEnd> sends;
  std::span<MessageEnd> receives;
};

// Gathers the calls that take part in messages and collectives. Of nested ones, the outermost is the call.
class SyncCollector final : public Sink {
 public:
  static constexpr Needs needs{.timeline = true, .transfers = true};

  SyncCollector(const Trace& trace, std::shared_ptr<SpillArena> arena) : trace_(trace), arena_(std::move(arena)) {}

  void begin_lane(LaneId lane) override;
  void add(const Batch& batch) override;
  void end_lane() override;
  void merge(SyncCollector& other) { lanes_.insert(lanes_.end(), other.lanes_.begin(), other.lanes_.end()); }

  // Once the whole input is read, or this process's `ranks`.
  Graph result(const Shares& ranks);

 private:
  // The outermost frame of a context that cooperates with others.
  struct Anchor {
    ContextId context = ContextId::idle;
    MessageRole role{};
    bool only_launches = false;  // on a CPU thread: the waiting is a kernel's
  };

  void learn_contexts();
  void step(const Step& step);
  void apply(const Transfer& transfer);
  void join_collective(const Transfer& transfer);
  void complete_send(const Transfer& transfer, std::uint32_t peer);
  CallRef call_for(const Transfer& transfer);

  const Trace& trace_;
  std::shared_ptr<SpillArena> arena_;
  std::vector<Anchor> anchors_;  // by context
  std::optional<bool> has_collective_kernels_;
  std::vector<LaneSync> lanes_;

  LaneId lane_{};
  bool on_gpu_ = false;

  std::uint64_t steps_ = 0;
  Anchor open_;  // the last of `calls_` is going on, unless this is idle
  bool open_is_used_ = false;
  std::optional<Time> notified_;
  std::vector<Transfer> pending_;  // that come after steps still to come
  std::vector<SyncCall> calls_;
  std::vector<MessageEnd> sends_;
  std::vector<MessageEnd> receives_;
};

// With half the workspace's memory.
inline std::shared_ptr<SpillArena> arena_for_sync(const Workspace& workspace) {
  return std::make_shared<SpillArena>(workspace, workspace.memory / 2);
}

}  // namespace ranksight
