#pragma once

#include <map>

#include "read/chrome/pairs.hpp"
#include "read/perfetto/events/flows.hpp"
#include "read/perfetto/events/track_event.hpp"
#include "read/perfetto/events/tracks.hpp"

namespace ranksight::perfetto {

// What all the files of a job write to.
struct Destination {
  Reading& reading;
  LaneSorter sorter{reading};
  chrome::Pairs pairs{reading, sorter};
};

// Makes calls, launches and annotations of one file's events.
//
// Begins and ends are paired in the order of their times, as Perfetto does, for which they have to be sorted. Two kinds
// of writer are known to keep their own in order, so those are paired as they come: a thread on its own track, and
// ROCm's tools, whose calls may overlap.
class EventWriter {
 public:
  EventWriter(Destination& destination, std::size_t file);

  // Throws Malformed, having added nothing.
  void add(const TrackEvent& event, Time time, Track& track, Sequence& sequence);

  // Gives the functions that ran on a GPU.
  std::map<FunctionId, GpuWork> finish(Tracks& tracks);

 private:
  struct OnGpu {
    GpuWork work = GpuWork::none;
    bool is_to_device = false;
  };

  void begin_call(const TrackEvent& event, Time time, Track& track, const Sequence& sequence);
  void end_call(Time time, Track& track, LaneId lane);
  void add_call(const OpenCall& call, Time end, std::size_t depth, std::string_view values);
  void leave_to_sorting(Track& track);
  void add_counter(const TrackEvent& event, Time time, Track& track, IncrementalState& state);
  void add_note(const TrackEvent& event, Time time, LaneId lane, const Track& track);
  void add_flows(const TrackEvent& event, FlowStop stop, std::uint64_t correlation);
  void annotate(LaneId lane, const Annotation& annotation);
  FunctionId function_of(const TrackEvent& event, bool is_on_gpu);
  FunctionId function_named(std::string_view name, bool is_on_gpu);
  TrackLane& lane_of(Track& track, std::optional<std::int32_t> device = std::nullopt);
  void flush();

  Destination& destination_;
  Needs needs_;
  std::size_t file_;
  Flows flows_;
  TextMap<FunctionId> host_functions_;
  TextMap<FunctionId> gpu_functions_;
  IntegerMap<OnGpu> on_gpu_;  // by function
  std::string values_;        // of the event at hand
  std::vector<LaneState> states_;
  std::vector<chrome::Mark> call_marks_;
  std::vector<chrome::Mark> span_marks_;
};

}  // namespace ranksight::perfetto
