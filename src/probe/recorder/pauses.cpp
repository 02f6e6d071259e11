#include "probe/recorder/pauses.hpp"

namespace ranksight::probe {

void Pauses::pause() {
  const std::scoped_lock lock(mutex_);
  if (!is_paused_.exchange(true)) journal_.define(layout::Definition::paused, Payload(ticks()));
}

void Pauses::resume() {
  const std::scoped_lock lock(mutex_);
  if (!is_paused_) return;
  write_counts();
  journal_.define(layout::Definition::resumed, Payload(ticks()));
  is_paused_ = false;
}

// Another thread's call that began in a pause may end after it.
void Pauses::skip(layout::Event kind, std::uint64_t communicator, std::uint64_t peer, std::uint64_t tag) {
  constexpr std::size_t most_series_kept = 4096;
  const std::scoped_lock lock(mutex_);
  ++counts_[{static_cast<std::uint64_t>(kind), communicator, peer, tag}];
  if (!is_paused_ || counts_.size() >= most_series_kept) write_counts();
}

void Pauses::write_counts() {
  if (counts_.empty()) return;
  Payload payload;
  for (const auto& [series, count] : std::exchange(counts_, {})) {
    for (const std::uint64_t field : series) payload.add(field);
    payload.add(count);
  }
  journal_.define(layout::Definition::skipped, payload);
}

}  // namespace ranksight::probe
