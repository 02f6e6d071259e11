#include "read/perfetto/events/trace_clocks.hpp"

#include "base/bytes.hpp"
#include "read/perfetto/events/wire.hpp"

namespace ranksight::perfetto {
namespace {

constexpr bool is_own_clock(std::uint32_t id) { return id >= 64 && id < 128; }

struct ClockReading {
  explicit ClockReading(std::string_view clock)
      : id(static_cast<std::uint32_t>(number_at(clock, 1))),
        timestamp(number_at(clock, 2)),
        is_incremental(number_at(clock, 3) != 0),
        unit(static_cast<std::uint32_t>(std::clamp<std::uint64_t>(number_at(clock, 4), 1, UINT32_MAX))) {}

  Int128 time() const { return Int128{timestamp} * unit; }

  std::uint32_t id;
  std::uint64_t timestamp;
  bool is_incremental;
  std::uint32_t unit;
};

}  // namespace

void TraceClocks::add_snapshot(std::string_view snapshot, OwnClocks& own) {
  if (const auto main = static_cast<std::uint32_t>(number_at(snapshot, 2));
      main != 0 && main != main_ && !is_settled_) {
    main_ = main;
    offsets_.clear();
  }
  std::vector<ClockReading> clocks;
  for_each_at(snapshot, 1, [&](std::string_view clock) { clocks.emplace_back(clock); });
  if (clocks.empty()) return;
  const ClockReading base = std::ranges::max(clocks, {}, [&](const ClockReading& one) {
    return std::tuple(one.id == main_, offsets_.contains(one.id), !is_own_clock(one.id));
  });
  const bool is_tied = base.id == main_ || offsets_.contains(base.id);
  const Int128 now = base.time() + (is_tied && base.id != main_ ? offset_at(offsets_[base.id], base.time()) : 0);
  for (const ClockReading& clock : clocks) {
    if (is_own_clock(clock.id)) {
      std::erase_if(own, [&](const OwnClock& old) { return old.id == clock.id; });
      own.push_back({clock.id, base.id, base.time() - clock.time(), clock.unit,
                     clock.is_incremental ? std::optional(clock.timestamp) : std::nullopt});
    } else if (is_tied && clock.id != base.id) {
      offsets_[clock.id][clock.time()] = now - clock.time();
    }
  }
}

[[gnu::flatten]] Int128 TraceClocks::convert(std::uint64_t timestamp, std::uint32_t clock, OwnClocks& own) {
  if (!is_own_clock(clock)) return on_main_clock(timestamp, clock);
  const auto found = std::ranges::find(own, clock, &OwnClock::id);
  if (found == own.end()) throw Malformed("a clock is not defined");
  if (found->latest) timestamp = *found->latest += timestamp;
  return on_main_clock(Int128{timestamp} * found->unit + found->offset, found->base);
}

Int128 TraceClocks::on_main_clock(Int128 time, std::uint32_t clock) {
  if (clock != 0 && clock != main_) [[unlikely]] {
    const auto offsets = offsets_.find(clock);
    if (offsets == offsets_.end()) {
      unrelated_.insert(clock);
      return time;
    }
    time += offset_at(offsets->second, time);
  }
  has_related_ = true;
  return time;
}

Int128 TraceClocks::offset_at(const Offsets& offsets, Int128 time) {
  const auto later = offsets.upper_bound(time);
  return (later == offsets.begin() ? later : std::prev(later))->second;
}

std::optional<Int128> TraceClocks::epoch() const {
  if (main_ == real_time) return 0;
  const auto offsets = offsets_.find(real_time);
  return offsets == offsets_.end() ? std::nullopt : std::optional(-offsets->second.begin()->second);
}

}  // namespace ranksight::perfetto
