#pragma once

#include "base/input.hpp"
#include "read/perfetto/events/event_writer.hpp"

namespace ranksight::perfetto {

// What is known of a file once its events are written.
struct TraceFile {
  Place place;
  Tracks tracks;
  std::string host;
  std::map<FunctionId, GpuWork> gpu_functions;
  bool has_events = false;
  bool has_ftrace = false;
  bool is_damaged = false;

  Extent extent() const;
};

// The real time at which the file's clock showed 0, if its first packets tell.
std::optional<Int128> epoch_of(const Input& input);

// `shift` is added to times that count from a host's start.
void read_trace_file(const Input& input, Int128 shift, Destination& destination, TraceFile& file);

// Gives each lane its rank, kind, number and name.
void describe_lanes(std::span<const TraceFile> files, Reading& reading);

}  // namespace ranksight::perfetto
