// What both formats draw: states, events and messages, on lines.
#pragma once

#include <cmath>
#include <optional>

#include "base/input.hpp"
#include "read/lane_sorter.hpp"
#include "read/mpe/info.hpp"

namespace ranksight::mpe {

constexpr Flaw unnamed_category{"unnamed_category", "kind", "of state or event without a definition, so numbered"};

// False for NaN too.
inline bool is_valid_seconds(double seconds) { return std::abs(seconds) < 4.6e9; }

// To the nearest. The seconds must be valid.
inline Time nanoseconds(double seconds) { return static_cast<Time>(seconds * 1e9 + std::copysign(0.5, seconds)); }

// Throws Error unless there is one.
const Input& only_log(std::span<const Input> inputs);

// What the drawables of one category share.
struct Legend {
  FunctionId function = FunctionId::idle;  // of states only
  Collective collective = Collective::none;
  std::string name{};
  InfoLayout info{};
};

// Of several colours for one name, the first stays.
Legend state_legend(Trace& trace, std::string_view name, std::optional<std::uint32_t> colour, InfoLayout info);

// A thread has a line for each of its communicators.
struct Line {
  LaneId lane{};
  Rank rank = 0;
  std::uint32_t communicator = no_communicator;
};

// Takes drawables from one thread, in any order.
class Canvas {
 public:
  explicit Canvas(Reading& reading) : reading_(reading), sorter_(std::make_unique<LaneSorter>(reading)) {}

  // Made on first use.
  LaneId lane(Rank rank, std::int32_t thread);

  void state(const Line& line, const Legend& legend, Time begin, Time end, std::uint32_t level, std::string_view info) {
    LaneState& added = states_[state_count_++];
    added.lane = line.lane;
    added.state = {begin, end, legend.function, level};
    if (state_count_ == states_.size()) flush();
    if (legend.collective != Collective::none && reading_.needs.transfers) collective(line, legend, begin, end);
    if (!info.empty() && reading_.needs.annotations)
      annotate(line, legend, AnnotationKind::details, {begin, end}, info);
  }

  void event(const Line& line, const Legend& legend, Time time, std::string_view info);
  void transfer(const Transfer& transfer);

  // For a record that draws nothing.
  void cover(const Line& line, Time time) { reading_.trace.lanes.edit(line.lane).extent.cover(time); }

  // Forgets the drawables, but not the lanes.
  void clear();

  // As LaneSorter's.
  void gather_lanes();
  void write_lanes();

 private:
  static constexpr std::size_t batch_size = 512;

  void collective(const Line& line, const Legend& legend, Time begin, Time end);
  void annotate(const Line& line, const Legend& legend, AnnotationKind kind, Extent times, std::string_view info);
  void flush();

  Reading& reading_;
  std::unique_ptr<LaneSorter> sorter_;
  IntegerMap<LaneId> lanes_;
  std::array<LaneState, batch_size> states_{};
  std::size_t state_count_ = 0;
  std::vector<Transfer> transfers_;
};

}  // namespace ranksight::mpe
