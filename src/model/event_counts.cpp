#include "model/event_counts.hpp"

#include <algorithm>

namespace ranksight {

void EventCounts::add(const Batch& batch) {
  const auto count = [](const auto& events, auto value, auto member) {
    return static_cast<std::uint64_t>(std::ranges::count(events, value, member));
  };
  calls += count(batch.steps, StepKind::enter, &Step::kind);
  samples += count(batch.steps, StepKind::sample, &Step::kind);
  messages += count(batch.transfers, Operation::send, &Transfer::operation);
  gets += count(batch.transfers, Operation::get, &Transfer::operation);
  puts += count(batch.transfers, Operation::put, &Transfer::operation);
  for (const PathTotal& total : batch.totals) {
    calls += total.calls;
    samples += total.samples;
  }
}

void EventCounts::merge(const EventCounts& other) {
  calls += other.calls;
  samples += other.samples;
  messages += other.messages;
  gets += other.gets;
  puts += other.puts;
}

}  // namespace ranksight
