#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/hash_map.hpp"
#include "model/lanes.hpp"
#include "read/perfetto/events/rocm.hpp"

namespace ranksight::perfetto {

struct Sequence;

// A track has one lane, except a stream that runs on several GPUs.
struct TrackLane {
  LaneId id{};
  std::int32_t device = -1;
  bool has_calls = false;
  bool has_gpu_work = false;  // a kernel or a copy
  bool has_kernels = false;
  Extent extent{};
};

// A call whose end is expected from the sequence that began it.
struct OpenCall {
  Time begin = 0;
  FunctionId function{};
  LaneId lane{};
};

// A process's name and command line are not kept, since they may hold secrets.
struct Track {
  std::uint64_t uuid = 0;
  std::uint64_t parent = 0;
  std::uint32_t machine = 0;
  std::string name{};
  std::optional<std::int64_t> pid{};  // of a process or a thread
  std::optional<std::int64_t> tid{};
  RocmTrack rocm{};
  double unit = 1;  // of a counter
  bool is_incremental = false;
  std::vector<TrackLane> lanes{};
  std::size_t latest_lane = 0;
  std::vector<OpenCall> open{};
  std::vector<std::string> open_values{};  // their arguments, if anyone needs those
  const Sequence* opener = nullptr;
};

// Of one file. A track may be used before it is described, or without that.
class Tracks {
 public:
  Track& operator[](std::uint64_t uuid) {
    if (latest_ && latest_->uuid == uuid) return *latest_;
    const auto found = by_uuid_.find(uuid);
    return *(latest_ = found == by_uuid_.end() ? &add(uuid) : found->second);
  }

  // These take a TrackDescriptor and a ThreadDescriptor.
  void describe(std::string_view descriptor, std::uint32_t machine);
  Track& describe_thread(std::string_view descriptor, std::uint32_t machine);

  // For events that name a thread in place of a track.
  Track& of_thread(std::int64_t pid, std::int64_t tid, std::uint32_t machine);

  // In the order in which they were met.
  const std::deque<Track>& all() const { return tracks_; }
  std::deque<Track>& all() { return tracks_; }

  // The nearest of the track and its ancestors that passes `test`; null if none does.
  const Track* nearest(const Track& track, bool (*test)(const Track&)) const;

 private:
  Track& add(std::uint64_t uuid);

  std::deque<Track> tracks_;
  IntegerMap<Track*> by_uuid_;
  Track* latest_ = nullptr;
  std::map<std::tuple<std::uint32_t, std::int64_t, std::int64_t>, Track*> by_thread_;
};

}  // namespace ranksight::perfetto
