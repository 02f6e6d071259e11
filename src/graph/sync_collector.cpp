#include "graph/sync_collector.hpp"

#include "graph/matching.hpp"

namespace ranksight {
namespace {

// Smaller messages are sent at once by every MPI.
constexpr std::uint64_t least_large_bytes = 4000;

// Between polls, a longer gap is taken for work. So is any but the shortest, unless the polls are several.
constexpr Time longest_polling_gap = 200'000;
constexpr Time least_work_between_polls = 10'000;
constexpr std::uint64_t least_polls_in_a_loop = 3;
constexpr Time longest_mean_gap_of_spinning = 2000;

}  // namespace

void SyncCollector::learn_contexts() {
  if (!has_collective_kernels_) {
    has_collective_kernels_ = false;
    for (std::uint32_t id = 0; id < trace_.functions.size(); ++id) {
      const Function& function = trace_.functions[FunctionId{id}];
      if (function.is_kernel() && is_cooperation(function.role.category)) has_collective_kernels_ = true;
    }
  }
  const bool of_kernels_alone = on_gpu_ && *has_collective_kernels_;
  anchors_ = of_kernels_alone ? &stream_anchors_ : &thread_anchors_;
  extend(of_kernels_alone ? stream_anchors_ : thread_anchors_, of_kernels_alone);
}

void SyncCollector::extend(std::vector<Anchor>& anchors, bool of_kernels_alone) const {
  if (anchors.empty()) anchors.emplace_back();
  for (auto id = static_cast<std::uint32_t>(anchors.size()); id < trace_.contexts.size(); ++id) {
    Anchor anchor = anchors[raw(trace_.contexts[ContextId{id}].parent)];
    const Function& function = trace_.innermost(ContextId{id});
    if (const Stage stage = function.role.stage; stage == Stage::flush || stage == Stage::untraced) {
      if (anchor.context == ContextId::idle) anchor = {.context = ContextId{id}, .stage = stage};
    } else if (anchor.context == ContextId::idle && is_cooperation(function.role.category) && !function.is_sampled() &&
               (function.is_kernel() || !of_kernels_alone)) {
      anchor = {.context = ContextId{id},
                .role = function.role.messages,
                .only_launches = !of_kernels_alone &&
                                 (function.role.messages.launches_kernel || function.is_kernel()) &&
                                 has_collective_kernels_.value_or(false)};
    }
    anchors.push_back(anchor);
  }
}

void SyncCollector::begin_lane(LaneId lane) {
  lane_ = lane;
  on_gpu_ = trace_.lanes[lane].kind == LaneKind::gpu;
  steps_ = 0;
  open_ = {};
  polling_ = {};
  notified_.reset();
}

void SyncCollector::open(const Step& step) {
  open_ = (*anchors_)[raw(step.context)];
  opened_ = step.time;
  open_is_used_ = false;
  if (!open_.is_call()) return;
  // Only the last of several probes can have found the message that is received next.
  if (open_.role.probes && !calls_.empty() && !calls_.back().is_tied &&
      trace_.functions[calls_.back().function].role.messages.probes)
    calls_.pop_back();
  if (open_.role.polls) {
    if (polling_.count == 0 || polling_.next_step != steps_ || step.time - polling_.end > longest_polling_gap)
      polling_ = {.begin = step.time, .end = step.time};
    polling_.gaps += step.time - polling_.end;
    if (std::exchange(polling_.is_kept, false) && !calls_.back().is_tied) calls_.pop_back();
  }
  calls_.push_back(
      {.begin = step.time, .end = step.time, .ready = step.time, .function = trace_.contexts[open_.context].function});
}

void SyncCollector::close_poll() {
  SyncCall& call = calls_.back();
  if (++polling_.count >= least_polls_in_a_loop || polling_.gaps < least_work_between_polls) {
    const Time earliest = calls_.size() > 1 ? calls_[calls_.size() - 2].end : polling_.begin;
    call.begin = call.ready = std::min(call.begin, std::max(polling_.begin, earliest));
  }
  polling_.end = call.end;
  polling_.next_step = steps_ + 1;
  if (open_is_used_) polling_.count = 0;
}

// A tracer flushes as it writes a record, so before the real call begins or after it has ended.
void SyncCollector::leave_out_flush() {
  SyncCall& call = calls_.back();
  const Window flush = flushes_.back();
  if (flush.begin < call.begin || flush.end > call.end) return;
  if (flush.begin - call.begin <= call.end - flush.end) {
    call.begin = call.ready = flush.end;
  } else {
    call.end = flush.begin;
  }
}

void SyncCollector::close(Time time) {
  if (open_.stage != Stage::none) note_tracer(open_.stage, {opened_, time});
  if (!open_.is_call()) return;
  calls_.back().end = time;
  if (open_.role.polls) close_poll();
  if (!flushes_.empty()) leave_out_flush();
  if (open_is_used_ || (open_.role.receives_or_waits && !open_.only_launches)) return;
  // A loop that does nothing but poll is a wait, also where the trace does not tell what it finds.
  polling_.is_kept = open_.role.polls && polling_.count >= least_polls_in_a_loop &&
                     polling_.gaps < longest_mean_gap_of_spinning * static_cast<Time>(polling_.count);
  if (!polling_.is_kept) calls_.pop_back();
}

// An input may tell of one stretch both by a call and by a record.
void SyncCollector::note_tracer(Stage stage, const Window& time) {
  std::vector<Window>& known = stage == Stage::flush ? flushes_ : untraced_;
  if (known.empty() || time.begin > known.back().end) known.push_back(time);
  known.back().end = std::max(known.back().end, time.end);
}

// A transfer outside any such call gets one of its own.
CallRef SyncCollector::call_for(const Transfer& transfer) {
  open_is_used_ = true;
  if (!open_.is_call()) {
    const Time earliest = calls_.empty() ? transfer.began : std::min(calls_.back().end, transfer.time);
    const Time begin = transfer.operation == Operation::barrier || transfer.operation == Operation::collective
                           ? std::max(transfer.began, earliest)
                           : transfer.time;
    calls_.push_back({.begin = begin,
                      .end = transfer.time,
                      .ready = begin,
                      .function = trace_.contexts[transfer.context].function,
                      .site = transfer.site});
  }
  calls_.back().is_tied = true;  // until the calls are matched: it is used
  return {trace_.lanes[lane_].number, static_cast<std::uint32_t>(calls_.size() - 1)};
}

void SyncCollector::describe_collective(const Transfer& transfer, SyncCall& call) const {
  const bool is_root = transfer.peer == trace_.lanes[lane_].rank;
  call.collective = transfer.collective;
  call.meeting = transfer.communicator;
  call.contributes =
      transfer.collective == Collective::from_root ? is_root : transfer.collective != Collective::to_root || !is_root;
  call.awaits =
      transfer.collective == Collective::to_root ? is_root : transfer.collective != Collective::from_root || !is_root;
}

void SyncCollector::join_collective(const Transfer& transfer) {
  const bool is_of_label = anchors_ == &stream_anchors_ && !trace_.innermost(transfer.context).is_kernel();
  if (transfer.collective == Collective::other || open_.only_launches || is_of_label) return;
  SyncCall& call = calls_[call_for(transfer).call];
  if (call.collective != Collective::none &&
      (call.meeting != no_communicator || transfer.communicator == no_communicator))
    return;
  describe_collective(transfer, call);
  if (const std::uint32_t sequence = CollectiveTag::of(transfer.tag).sequence; on_gpu_ && sequence != 0) {
    sequences_.resize(calls_.size());
    sequences_.back() = sequence;
  }
  if (transfer.type == TransferType::wait) call.ready = std::min(call.begin, notified_.value_or(call.begin));
  notified_.reset();
}

// A call has one meeting, so each collective that it starts gets a call of no length before it.
void SyncCollector::start_collective(const Transfer& transfer) {
  if (transfer.collective == Collective::other) return;
  const std::uint32_t place = call_for(transfer).call;
  if (open_.is_call()) {
    const SyncCall rest = calls_.back();
    calls_.back().end = rest.begin;
    calls_.push_back(rest);
  }
  SyncCall& call = calls_[place];
  if (transfer.collective != Collective::none) describe_collective(transfer, call);
  started_[{transfer.time, transfer.tag}] = {place, std::exchange(call.awaits, false)};
}

void SyncCollector::complete_collective(const Transfer& transfer) {
  auto found = started_.extract({transfer.began, transfer.tag});
  if (found.empty()) return;
  StartedCollective& started = found.mapped();
  if (SyncCall& start = calls_[started.call]; start.collective == Collective::none) {
    if (transfer.collective == Collective::none || transfer.collective == Collective::other) return;
    describe_collective(transfer, start);
    started.awaits = std::exchange(start.awaits, false);
  }
  collective_ends_.push_back({started.call, call_for(transfer).call, started.awaits});
}

void SyncCollector::complete_send(const Transfer& transfer, std::uint32_t peer) {
  if (open_.role.returns_at_once && !open_.role.polls) return;
  for (SendEnd& send : std::ranges::equal_range(sends_, transfer.began, {}, &MessageEnd::posted)) {
    if (send.peer != peer || send.tag != transfer.tag || send.blocked_call != no_number || send.is_signal) continue;
    send.blocked_call = call_for(transfer).call;
    calls_.back().bytes += static_cast<float>(transfer.bytes);
    return;
  }
}

void SyncCollector::apply_message(const Transfer& transfer) {
  const auto peer = static_cast<std::uint32_t>(trace_.lanes.position_of(transfer.peer));
  if (transfer.operation == Operation::send_complete) {
    complete_send(transfer, peer);
    return;
  }
  const bool is_signal = transfer.operation == Operation::signal || transfer.operation == Operation::signalled;
  const MessageEnd end{transfer.tag, transfer.began, peer, transfer.communicator, call_for(transfer), is_signal};
  calls_.back().bytes += static_cast<float>(transfer.bytes);
  if (transfer.completes()) {
    receives_.push_back(end);
    return;
  }
  SendEnd& send = sends_.emplace_back(SendEnd{end});
  send.posted = transfer.time;
  send.is_large = transfer.bytes >= least_large_bytes;
  if (!open_.role.returns_at_once && !is_signal) send.blocked_call = end.ref.call;
}

void SyncCollector::apply(const Transfer& transfer) {
  if (open_.is_call() && calls_.back().site == SiteId::none) calls_.back().site = transfer.site;
  if (transfer.type == TransferType::notify_wait) notified_ = transfer.began;
  switch (transfer.operation) {
    case Operation::send:
    case Operation::receive:
    case Operation::send_complete:
    case Operation::signal:
    case Operation::signalled:
      apply_message(transfer);
      break;
    case Operation::collective_start:
      start_collective(transfer);
      break;
    case Operation::collective_complete:
      complete_collective(transfer);
      break;
    case Operation::flush:
    case Operation::untraced:
      note_tracer(
          transfer.operation == Operation::flush ? Stage::flush : Stage::untraced,
          {transfer.began, static_cast<Time>(std::min<Int128>(Int128{transfer.began} + transfer.bytes, time_limit))});
      break;
    default:
      if (transfer.collective != Collective::none) join_collective(transfer);
  }
}

void SyncCollector::add(const Batch& batch) {
  if (trace_.timeline != Timeline::instrumented) return;
  learn_contexts();
  pending_.insert(pending_.end(), batch.transfers.begin(), batch.transfers.end());
  auto next = pending_.begin();
  const auto apply_due = [&] {
    for (; next != pending_.end() && next->step <= steps_; ++next) apply(*next);
  };
  for (const Step& one : batch.steps) {
    apply_due();
    if ((*anchors_)[raw(one.context)].context != open_.context) {
      close(one.time);
      open(one);
    }
    ++steps_;
  }
  apply_due();
  pending_.erase(pending_.begin(), next);
}

void SyncCollector::end_lane() {
  if (trace_.lanes[lane_].kind != LaneKind::side && !(calls_.empty() && flushes_.empty() && untraced_.empty())) {
    lanes_.push_back({lane_, room_.means.arena->copy(calls_), room_.ends->copy(sends_), room_.ends->copy(receives_),
                      room_.ends->copy(collective_ends_), flushes_, untraced_, sequences_});
  }
  started_.clear();
  collective_ends_.clear();
  flushes_.clear();
  untraced_.clear();
  sequences_.clear();
  pending_.clear();
  calls_.clear();
  sends_.clear();
  receives_.clear();
}

Graph SyncCollector::result(const Shares& ranks) { return match(std::move(lanes_), trace_, ranks, room_); }

}  // namespace ranksight
