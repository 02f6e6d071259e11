#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "read/perfetto/events/sequence.hpp"
#include "read/perfetto/events/wire.hpp"

namespace ranksight::perfetto {

// What an event has from the days of Chrome's JSON, beside its phase.
struct LegacyFields {
  std::uint64_t duration_us = 0;
  std::uint64_t id = 0;
  bool has_local_id = false;  // it holds within the process
  std::optional<std::int32_t> pid{};
  std::optional<std::int32_t> tid{};
};

struct FlowId {
  std::uint64_t id = 0;
  bool is_last = false;
};

// A TrackEvent. It is used again and again, so that its lists keep their room.
struct TrackEvent {
  // Looks up interned ids, and moves the sequence's own time on.
  void decode(std::string_view bytes, IncrementalState& state);

  char phase = 0;  // as in Chrome's JSON; '#' for the value of a counter track
  std::optional<std::uint64_t> track;
  std::optional<std::uint64_t> time_us;
  std::string_view name;
  EventName* interned_name = nullptr;
  bool lacks_name = false;  // its id is unknown
  EventCategory category;
  double value = 0;
  std::optional<LegacyFields> legacy;
  std::vector<FlowId> flows;
  std::vector<std::string_view> arguments;  // each a DebugAnnotation

 private:
  void decode_rare_field(Message& field, IncrementalState& state);
  void decode_legacy(std::string_view bytes, IncrementalState& state);
  void look_up_name(std::uint64_t id, IncrementalState& state);
  void add_category(const EventCategory& one);
  void look_up_category(std::uint64_t id, const IncrementalState& state);
};

}  // namespace ranksight::perfetto
