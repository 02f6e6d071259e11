#include "read/chrome/stream.hpp"

namespace ranksight::chrome {
namespace {

// The branches of a CUDA graph may overlap on one stream, but not for so long.
constexpr std::uint64_t least_overrun = 3;
constexpr Time least_absurd_length = 1'000'000;

}  // namespace

void Stream::pass_on(const GpuEvent& event) {
  const auto& [lane, state] = event.call;
  states_.push_back(event.call);
  extent_.cover({state.begin, state.end});
  last_end_ = std::max(last_end_, state.end);
  ++passed_;
  if (!event.link) return;
  const GpuLink& link = *event.link;
  if (link.correlation || link.size > 0)
    rows_.push_back(launched_row(lane, state.begin, link.correlation.value_or(0), link.size));
  if (!link.collective) return;
  const Window time{state.begin, state.end};
  rows_.push_back(link.peer == no_rank ? collective_row(lane, time, *link.collective)
                                       : message_row(lane, time, link.operation, link.peer,
                                                     link.collective->communicator, link.collective->bytes));
}

void Stream::add(const GpuEvent& event) {
  if (latest_) {
    const State& before = latest_->call.state;
    const State& next = event.call.state;
    if (before.end - before.begin >= least_absurd_length && next.begin > before.begin && next.end < before.end) {
      overrunning_.push_back({*latest_, next.begin, passed_});
    } else {
      pass_on(*latest_);
    }
  }
  latest_ = event;
}

void Stream::flush() {
  if (latest_) pass_on(*latest_);
  latest_.reset();
}

std::uint64_t Stream::finish(const Extent& others) {
  constexpr Time second = 1'000'000'000;
  // A host that does not wait for its GPU may end long before it.
  const auto is_far_beyond = [&](const State& state) {
    return !others.empty() && state.end - others.last > Int128{60} * second + Int128{10} * (others.last - others.first);
  };
  std::uint64_t mended = 0;
  if (latest_ && is_far_beyond(latest_->call.state) && !is_far_beyond({0, latest_->call.state.begin, {}})) {
    latest_->call.state.end = latest_->call.state.begin;
    ++mended;
  }
  flush();
  const auto [last_end, passed] = std::pair(last_end_, passed_);
  for (auto& [event, next_begin, passed_before] : overrunning_) {
    State& state = event.call.state;
    if (is_far_beyond(state) || (state.end > last_end && passed - passed_before >= least_overrun)) {
      state.end = next_begin;
      ++mended;
    }
    pass_on(event);
  }
  return mended;
}

}  // namespace ranksight::chrome
