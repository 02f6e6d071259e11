#pragma once

#include <optional>
#include <vector>

#include <map>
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
  CallRef ref;  // the call that starts a send, or completes a receive
  bool is_signal = false;
};

// Once it is matched, the times are those of the receiver's calls.
struct SendEnd : MessageEnd {
  bool is_large = false;
  std::uint32_t blocked_call = no_number;   // the call of the same lane that waits until it is done
  CallRef receive_posted{};                 // the peer's call that asks for it
  std::uint32_t receive_ended = no_number;  // and the one of that lane that it comes back to MPI for, if any
  std::uint32_t length = 0;                 // see Edge
  Time ready = 0;                           // its call's; then that of `receive_posted`

  // Of `blocked_call`: a large one's return to MPI, a small one's end. Then the return in `receive_ended`.
  Time back = never;

  static constexpr Time never = std::numeric_limits<Time>::min();
};

// A call that ends a non-blocking collective of its lane.
struct CollectiveEnd {
  std::uint32_t start = 0;
  std::uint32_t call = 0;
  bool awaits = false;
};

// A collective's `meeting` still holds its communicator.
struct LaneSync {
  LaneId lane{};
  std::span<SyncCall> calls;
  std::span<SendEnd> sends;
  std::span<MessageEnd> receives;
  std::span<CollectiveEnd> collective_ends{};
  std::vector<Window> flushes{};
  std::vector<Window> untraced{};
  std::vector<std::uint32_t> sequences{};  // on a GPU, by call as far as they go; see CollectiveTag
};

// What all workers' collectors share.
struct SyncRoom {
  SyncRoom(const Workspace& workspace, Progress& progress)
      : means{std::make_shared<Arena>(), &progress, workspace.memory} {}

  GraphMeans means;
  std::unique_ptr<Arena> ends = std::make_unique<Arena>();  // holds what is needed only until the calls are matched
};

// Gathers the calls that take part in messages and collectives. Of nested ones, the outermost is the call.
class SyncCollector final : public Sink {
 public:
  static constexpr Needs needs{.timeline = true, .transfers = true};

  SyncCollector(const Trace& trace, const SyncRoom& room) : trace_(trace), room_(room) {}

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
    Stage stage = Stage::none;   // if the frame is the tracer's instead
    bool only_launches = false;  // on a CPU thread: the waiting is a kernel's

    bool is_call() const { return context != ContextId::idle && stage == Stage::none; }
  };

  // Failed polls that follow closely on one another.
  struct Polling {
    Time begin = 0;
    Time end = 0;
    Time gaps = 0;
    std::uint64_t count = 0;
    std::uint64_t next_step = 0;  // at which another may join them
    bool is_kept = false;         // as the latest call, although it has found nothing
  };

  struct StartedCollective {
    std::uint32_t call = 0;
    bool awaits = false;
  };

  void learn_contexts();
  void extend(std::vector<Anchor>& anchors, bool of_kernels_alone) const;
  void open(const Step& step);
  void close(Time time);
  void close_poll();
  void leave_out_flush();
  void note_tracer(Stage stage, const Window& time);
  void apply(const Transfer& transfer);
  void apply_message(const Transfer& transfer);
  void join_collective(const Transfer& transfer);
  void describe_collective(const Transfer& transfer, SyncCall& call) const;
  void start_collective(const Transfer& transfer);
  void complete_collective(const Transfer& transfer);
  void complete_send(const Transfer& transfer, std::uint32_t peer);
  CallRef call_for(const Transfer& transfer);

  const Trace& trace_;
  const SyncRoom& room_;
  std::vector<Anchor> thread_anchors_;  // by context
  std::vector<Anchor> stream_anchors_;  // where kernels communicate, a label around one is no call
  const std::vector<Anchor>* anchors_ = &thread_anchors_;
  std::optional<bool> has_collective_kernels_;
  std::vector<LaneSync> lanes_;

  LaneId lane_{};
  bool on_gpu_ = false;

  std::uint64_t steps_ = 0;
  Anchor open_;  // if it is a call, that is the last of `calls_`
  Time opened_ = 0;
  bool open_is_used_ = false;
  Polling polling_;
  std::map<std::pair<Time, std::uint64_t>, StartedCollective> started_;  // by time and tag
  std::optional<Time> notified_;
  std::vector<Transfer> pending_;  // that come after steps still to come
  std::vector<SyncCall> calls_;
  std::vector<SendEnd> sends_;
  std::vector<MessageEnd> receives_;
  std::vector<CollectiveEnd> collective_ends_;
  std::vector<Window> flushes_;
  std::vector<Window> untraced_;
  std::vector<std::uint32_t> sequences_;
};

}  // namespace ranksight
