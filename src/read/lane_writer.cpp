#include "read/lane_writer.hpp"

#include "read/flaws.hpp"

namespace ranksight {

LaneWriter::LaneWriter(Reading& reading, LaneId lane)
    : reading_(reading), scratch_(reading.scratch.local()), sink_(reading.consumer.local()), lane_(lane) {
  scratch_.steps.resize(batch_size);
  next_step_ = scratch_.steps.data();
  steps_end_ = next_step_ + batch_size;
  sink_.begin_lane(lane);
}

LaneScratch::Callee LaneWriter::meet(FunctionId function) {
  Trace& trace = reading_.trace;
  const Collective collective = reading_.needs.transfers ? trace.functions[function].role.collective : Collective::none;
  const LaneScratch::Callee callee{trace.contexts.child(context_, function), collective};
  scratch_.callees.emplace(pack(raw(context_), raw(function)), callee);
  return callee;
}

void LaneWriter::leave_misnested(Time time, FunctionId function) {
  const auto ended = std::ranges::find(frames_.rbegin(), frames_.rend(), function, &Frame::function);
  time = settle(time);
  if (ended == frames_.rend()) {
    cover(time);
    ++stray_ends_;
    return;
  }
  ++overlaps_;
  const std::vector<Frame> outliving(ended.base(), frames_.end());
  std::vector<std::optional<Transfer>> records;  // of the outliving calls, innermost first
  records.reserve(outliving.size());
  for (std::size_t count = 0; count < outliving.size(); ++count) {
    records.push_back(take_held());
    pop(time);
  }
  leave(time);
  for (const Frame& frame : outliving) {
    push(time, frame.function, StepKind::resume);
    frames_.back().begin = frame.begin;
    if (records.back()) held_.emplace_back(context_, *records.back());
    records.pop_back();
  }
}

void LaneWriter::cut(Time time, Time end) {
  ++overlaps_;
  scratch_.overlaps.push_back({frames_.back().begin, time, end, context_});
  cover(end);
  if (frames_.back().collective != Collective::none) end_collective(end);
  pop(settle(time));
}

void LaneWriter::transfer(Transfer transfer) {
  cover(transfer.time);
  if (!reading_.needs.transfers) return;
  // A kernel that has a peer is no collective, whatever its name.
  const bool is_message = transfer.operation == Operation::send || transfer.operation == Operation::receive;
  if (is_message && !frames_.empty() && frames_.back().collective != Collective::none &&
      reading_.trace.functions[frames_.back().function].is_kernel())
    frames_.back().collective = Collective::none;
  const bool stands_for_call = transfer.collective != Collective::none && !frames_.empty() &&
                               frames_.back().collective != Collective::none &&
                               (held_.empty() || held_.back().first != context_);
  if (stands_for_call) {
    held_.emplace_back(context_, transfer);
  } else {
    emit(transfer);
  }
}

// The record held for the innermost call, if it has one.
std::optional<Transfer> LaneWriter::take_held() {
  if (held_.empty() || held_.back().first != context_) return std::nullopt;
  const Transfer record = held_.back().second;
  held_.pop_back();
  return record;
}

void LaneWriter::end_collective(Time time) {
  Transfer transfer;
  if (const std::optional<Transfer> record = take_held()) {
    transfer = *record;
  } else {
    transfer.collective = frames_.back().collective;
    transfer.operation = transfer.collective == Collective::barrier ? Operation::barrier : Operation::collective;
  }
  transfer.began = frames_.back().begin;
  transfer.time = time;
  emit(transfer);
}

void LaneWriter::emit(Transfer transfer) {
  transfer.lane = lane_;
  transfer.context = context_;
  transfer.step = steps_flushed_ + static_cast<std::uint64_t>(next_step_ - scratch_.steps.data());
  scratch_.transfers.push_back(transfer);
  if (scratch_.transfers.size() >= batch_size) flush();
}

void LaneWriter::flush() {
  const std::span<const Step> steps(scratch_.steps.data(), next_step_);
  if (!steps.empty()) extent_.cover({steps.front().time, steps.back().time});
  sink_.add({steps, scratch_.overlaps, scratch_.transfers});
  steps_flushed_ += steps.size();
  next_step_ = scratch_.steps.data();
  scratch_.overlaps.clear();
  scratch_.transfers.clear();
}

void LaneWriter::finish() {
  const std::size_t unclosed = depth();
  while (depth() > 0) leave(std::max(now_, extent_.last));
  flush();
  Trace& trace = reading_.trace;
  trace.lanes.cover(lane_, extent_);
  sink_.end_lane();
  for (const auto& [flaw, count] : {std::pair(flaws::unclosed_state, unclosed),
                                    {flaws::stray_end, stray_ends_},
                                    {flaws::overlap, overlaps_},
                                    {flaws::time_reversed, reversed_}}) {
    if (count > 0) trace.diagnostics.note(flaw, trace.lanes.place(lane_), count);
  }
}

}  // namespace ranksight
