#include "views/frame_legend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "analysis/gaps.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "render/colours.hpp"

namespace ranksight {
namespace {

// With as many decimals as tell ticks `step` apart, in the unit that suits `greatest`.
std::string tick_label(Time time, Time step, Time greatest) {
  constexpr auto units = std::to_array<std::string_view>({"ns", "us", "ms", "s"});
  std::size_t unit = 0;
  Time scale = 1;
  for (; unit + 1 < units.size() && greatest >= 1000 * scale; ++unit) scale *= 1000;
  std::string fraction;
  for (Time digit = scale / 10; digit > 0 && step % (10 * digit) != 0; digit /= 10) {
    fraction += static_cast<char>('0' + std::abs(time) / digit % 10);
  }
  return fmt::format("{}{}{}{} {}", time < 0 ? "-" : "", std::abs(time) / scale, fraction.empty() ? "" : ".", fraction,
                     units.at(unit));
}

Time end_of(const Frame& frame) { return frame.from + static_cast<Time>(frame.columns) * frame.cell; }
Time farthest_of(const Frame& frame) { return std::max(std::abs(frame.from), std::abs(end_of(frame))); }

}  // namespace

Legend::Legend(const Frame& frame, const Trace& trace, std::size_t most, std::size_t least_cells)
    : entry_of_(trace.functions.size(), 1) {
  std::vector<std::size_t> cells(trace.functions.size());
  for (const std::uint32_t function : frame.cells) ++cells[function];
  std::vector<std::uint32_t> shown;
  for (std::uint32_t function = 1; function < cells.size(); ++function) {
    if (cells[function] > 0) shown.push_back(function);
  }
  std::ranges::stable_sort(shown, std::greater(), [&](std::uint32_t function) { return cells[function]; });

  entries_ = {{trace.recorded ? "(outside recorded calls)" : "(idle)", palette::idle.light, '.', cells[0]},
              {"", palette::unnamed, '+'}};
  const auto is_main = [&](LaneId lane) { return watched_time(trace, lane, {}) > 0; };
  if (shows_gaps(trace) && std::ranges::all_of(frame.rows.lanes, is_main))
    entries_[0] = {std::string(gap_name), palette::gap, '.', cells[0]};
  entry_of_[0] = 0;
  FunctionColours colours;
  for (const std::uint32_t id : shown) {
    const Function& function = trace.functions[FunctionId{id}];
    const std::size_t named = entries_.size() - 2;
    const bool has_slot = named < most && cells[id] >= least_cells;
    if (const std::optional<Rgb> colour = has_slot ? colours.take(function.role.category) : std::nullopt) {
      entry_of_[id] = static_cast<std::uint8_t>(entries_.size());
      entries_.push_back({function.name, *colour, static_cast<char>('a' + named), cells[id]});
    } else {
      entries_[1].cells += cells[id];
    }
  }
  entries_[1].name = fmt::format("({})", counted(shown.size() + 2 - entries_.size(), "other function"));
}

std::vector<LegendEntry> Legend::listed() const {
  std::vector<LegendEntry> entries(entries_.begin() + 2, entries_.end());
  entries.insert(entries.end(), {entries_[1], entries_[0]});
  std::erase_if(entries, [](const LegendEntry& entry) { return entry.cells == 0; });
  return entries;
}

std::string share_text(const LegendEntry& entry, const Frame& frame) {
  const double part = share(entry.cells, frame.cells.size());
  return part > 0 && part < 0.001 ? "<0.1%" : percent_text(part);
}

std::string row_label(std::span<const LaneId> lanes, const Trace& trace) {
  const Lane& first = trace.lanes[lanes.front()];
  const Lane& last = trace.lanes[lanes.back()];
  if (first.rank != last.rank) return fmt::format("{}-{}", first.rank, last.rank);
  const std::uint32_t place =
      first.number - trace.lanes[trace.lanes.lanes_at(trace.lanes.position_of(first.rank)).front()].number;
  return place == 0 ? std::to_string(first.rank) : fmt::format("{}.{}", first.rank, place);
}

std::string row_name(std::span<const LaneId> lanes, const Trace& trace) {
  const Lane& lane = trace.lanes[lanes.front()];
  const std::span<const LaneId> own = trace.lanes.lanes_at(trace.lanes.position_of(lane.rank));
  if (lane.rank != trace.lanes[lanes.back()].rank) return row_label(lanes, trace);
  if (lanes.size() > 1 || (own.front() == lanes.front() && lane.kind != LaneKind::gpu))
    return std::to_string(lane.rank);
  const std::string_view name = trimmed(lane.name);
  if (lane.kind == LaneKind::gpu) {
    return contains(name, "GPU") ? fmt::format("{} {}", lane.rank, name)
                                 : fmt::format("{} GPU {} stream {}", lane.rank, lane.device, lane.thread);
  }
  // PyTorch calls each "thread 4711 (python)".
  const bool is_named = !name.empty() && !lower_case(name).starts_with("thread");
  return fmt::format("{} {}", lane.rank,
                     is_named ? std::string(name) : fmt::format("thread {}", raw(lanes.front()) - raw(own.front())));
}

std::vector<Tick> time_ticks(const Frame& frame, double characters_per_column) {
  const Time greatest = farthest_of(frame);
  const auto has_room = [&](Time step) {
    const auto characters = static_cast<double>(tick_label(-greatest, step, greatest).size() + 3);
    return step > time_limit / 8 || share(step, frame.cell) * characters_per_column >= characters;
  };
  Time step = 1;
  for (int turn = 0; !has_room(step); ++turn) step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
  std::vector<Tick> ticks;
  for (Int128 time = frame.from + (step - frame.from % step) % step; time < end_of(frame); time += step) {
    ticks.push_back({share(time - frame.from, frame.cell), tick_label(static_cast<Time>(time), step, greatest)});
  }
  return ticks;
}

std::string frame_caption(const Frame& frame) {
  Time precision = 1;
  while (precision <= (end_of(frame) - frame.from) / 1000) precision *= 10;
  return fmt::format("{} to {}, {} a cell", tick_label(frame.from, precision, farthest_of(frame)),
                     tick_label(end_of(frame), precision, farthest_of(frame)), duration_text(frame.cell));
}

}  // namespace ranksight
