#include "read/perfetto/events/tracks.hpp"

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "model/limits.hpp"
#include "read/perfetto/events/wire.hpp"
#include "read/secrets.hpp"

namespace ranksight::perfetto {
namespace {

void set_name(std::string_view name, Track& track) {
  if (name.empty()) return;
  name_limit.check(name.size());
  track.name = valid_utf8(trimmed(without_secrets(name)));
  track.rocm = rocm_track_of(track.name);
}

std::int64_t pid_in(std::string_view descriptor) { return static_cast<std::int32_t>(number_at(descriptor, 1)); }
std::int64_t tid_in(std::string_view descriptor) { return static_cast<std::int64_t>(number_at(descriptor, 2)); }

}  // namespace

Track& Tracks::add(std::uint64_t uuid) {
  lane_limit.check(tracks_.size());
  return *(by_uuid_[uuid] = &tracks_.emplace_back(Track{uuid}));
}

void Tracks::describe(std::string_view descriptor, std::uint32_t machine) {
  Track& track = (*this)[number_at(descriptor, 1)];
  track.machine = machine;
  if (const std::uint64_t parent = number_at(descriptor, 5); parent != 0) track.parent = parent;
  if (const std::string_view counter = bytes_at(descriptor, 8); !counter.empty()) {
    const auto unit = static_cast<std::int64_t>(number_at(counter, 4));
    track.unit = unit == 0 ? 1 : static_cast<double>(unit);
    track.is_incremental = number_at(counter, 5) != 0;
  }
  if (const std::string_view process = bytes_at(descriptor, 3); !process.empty()) {
    track.pid = pid_in(process);
    return;
  }
  for (const std::uint32_t name_field : {13U, 10U, 2U}) set_name(bytes_at(descriptor, name_field), track);
  if (const std::string_view thread = bytes_at(descriptor, 4); !thread.empty()) {
    track.pid = pid_in(thread);
    track.tid = tid_in(thread);
    set_name(bytes_at(thread, 5), track);
    by_thread_[{machine, *track.pid, *track.tid}] = &track;
  }
}

Track& Tracks::describe_thread(std::string_view descriptor, std::uint32_t machine) {
  Track& track = of_thread(pid_in(descriptor), tid_in(descriptor), machine);
  set_name(bytes_at(descriptor, 5), track);
  return track;
}

Track& Tracks::of_thread(std::int64_t pid, std::int64_t tid, std::uint32_t machine) {
  Track*& track = by_thread_[{machine, pid, tid}];
  if (!track) {
    std::uint64_t unused = mix_bits(tracks_.size() + 1);
    while (by_uuid_.contains(unused)) ++unused;
    track = &add(unused);
    track->machine = machine;
    track->pid = pid;
    track->tid = tid;
  }
  return *track;
}

const Track* Tracks::nearest(const Track& track, bool (*test)(const Track&)) const {
  constexpr int deepest = 64;  // parents may form a circle
  const Track* at = &track;
  for (int depth = 0; depth < deepest; ++depth) {
    if (test(*at)) return at;
    const auto parent = by_uuid_.find(at->parent);
    if (at->parent == 0 || parent == by_uuid_.end()) break;
    at = parent->second;
  }
  return nullptr;
}

}  // namespace ranksight::perfetto
