#include "graph/sync_collector.hpp"

#include "graph/matching.hpp"

namespace ranksight {

void SyncCollector::learn_contexts() {
  if (!has_collective_kernels_) {
    has_collective_kernels_ = false;
    for (std::uint32_t id = 0; id < trace_.functions.size(); ++id) {
      const Function& function = trace_.functions[FunctionId{id}];
      if (function.is_kernel && is_cooperation(function.role.category)) has_collective_kernels_ = true;
    }
  }
  if (anchors_.empty()) anchors_.emplace_back();
  for (auto id = static_cast<std::uint32_t>(anchors_.size()); id < trace_.contexts.size(); ++id) {
    Anchor anchor = anchors_[raw(trace_.contexts[ContextId{id}].parent)];
    const Function& function = trace_.innermost(ContextId{id});
    if (anchor.context == ContextId::idle && is_cooperation(function.role.category)) {
      anchor = {ContextId{id}, function.role.messages,
                function.role.messages.launches_kernel && *has_collective_kernels_};
    }
    anchors_.push_back(anchor);
  }
}

void SyncCollector::begin_lane(LaneId lane) {
  lane_ = lane;
  on_gpu_ = trace_.lanes[lane].kind == LaneKind::gpu;
  steps_ = 0;
  open_ = {};
  notified_.reset();
}

void SyncCollector::step(const Step& step) {
  if (open_.context != ContextId::idle) {
    calls_.back().end = step.time;
    if (!open_is_used_ && !open_.role.receives_or_waits) calls_.pop_back();
  }
  open_ = anchors_[raw(step.context)];
  open_is_used_ = false;
  if (open_.context == ContextId::idle) return;
  calls_.push_back(
      {.begin = step.time, .end = step.time, .ready = step.time, .function = trace_.contexts[open_.context].function});
}

// A transfer outside any such call gets one of its own.
CallRef SyncCollector::call_for(const Transfer& transfer) {
  open_is_used_ = true;
  if (open_.context == ContextId::idle) {
    const Time earliest = calls_.empty() ? transfer.began : std::min(calls_.back().end, transfer.time);
    const Time begin = transfer.collective == Collective::none ? transfer.time : std::max(transfer.began, earliest);
    calls_.push_back(
        {.begin = begin, .end = transfer.time, .ready = begin, .function = trace_.contexts[transfer.context].function});
  }
  return {trace_.lanes[lane_].number, static_cast<std::uint32_t>(calls_.size() - 1)};
}

void SyncCollector::join_collective(const Transfer& transfer) {
  if (transfer.collective == Collective::other || (open_.only_launches && !on_gpu_)) return;
  SyncCall& call = calls_[call_for(transfer).call];
  if (call.collective != Collective::none &&
      (call.meeting != no_communicator || transfer.communicator == no_communicator))
    return;
  const bool is_root = transfer.peer == trace_.lanes[lane_].rank;
  call.collective = transfer.collective;
  call.meeting = transfer.communicator;
  call.contributes =
      transfer.collective == Collective::from_root ? is_root : transfer.collective != Collective::to_root || !is_root;
  call.awaits =
      transfer.collective == Collective::to_root ? is_root : transfer.collective != Collective::from_root || !is_root;
  if (transfer.type == TransferType::wait) call.ready = std::min(call.begin, notified_.value_or(call.begin));
  notified_.reset();
}

void SyncCollector::complete_send(const Transfer& transfer, std::uint32_t peer) {
  for (MessageEnd& send : std::ranges::equal_range(sends_, transfer.began, {}, &MessageEnd::posted)) {
    if (send.peer != peer || send.tag != transfer.tag || send.blocked_call != no_number) continue;
    if (!open_.role.returns_at_once) send.blocked_call = call_for(transfer).call;
    return;
  }
}

void SyncCollector::apply(const Transfer& transfer) {
  if (transfer.type == TransferType::notify_wait) notified_ = transfer.began;
  if (transfer.collective != Collective::none) join_collective(transfer);
  const auto peer = static_cast<std::uint32_t>(trace_.lanes.position_of(transfer.peer));
  if (transfer.operation == Operation::send_complete) {
    complete_send(transfer, peer);
  } else if (transfer.operation == Operation::receive) {
    receives_.push_back({transfer.tag, transfer.began, peer, transfer.communicator, call_for(transfer)});
  } else if (transfer.operation == Operation::send) {
    const CallRef ref = call_for(transfer);
    sends_.push_back({transfer.tag, transfer.time, peer, transfer.communicator, ref,
                      open_.role.returns_at_once ? no_number : ref.call});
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
    if (anchors_[raw(one.context)].context != open_.context) step(one);
    ++steps_;
  }
  apply_due();
  pending_.erase(pending_.begin(), next);
}

void SyncCollector::end_lane() {
  if (!calls_.empty() && trace_.lanes[lane_].kind != LaneKind::side) {
    lanes_.push_back({lane_, arena_->copy(calls_), arena_->copy(sends_), arena_->copy(receives_)});
  }
  pending_.clear();
  calls_.clear();
  sends_.clear();
  receives_.clear();
}

Graph SyncCollector::result(const Shares& ranks) { return match(std::move(lanes_), trace_, ranks, arena_); }

}  // namespace ranksight
