#pragma once

#include <map>

#include "base/hash_map.hpp"
#include "model/ids.hpp"
#include "read/mpe/clog2_blocks.hpp"

namespace ranksight::mpe {

enum class EventRole : std::uint8_t { begin, end, solo };

struct EventDefinition {
  EventRole role = EventRole::solo;
  std::int32_t first_event = 0;  // the begin of its state, or itself
  std::string name{};
  std::string colour{};
  std::string format{};

  bool operator==(const EventDefinition&) const = default;
};

// What a CLOG-2 log says of its events and communicators, anywhere among its records. The last word counts.
class Definitions {
 public:
  static bool takes(RecordType type) {
    return type == RecordType::state_definition || type == RecordType::event_definition ||
           type == RecordType::communicator;
  }

  explicit Definitions(const Preamble& preamble) : preamble_(preamble) {}

  // False if it contradicts an earlier record.
  bool add(const Record& record);

  // Null if there is none.
  const EventDefinition* event(std::int32_t id) const;

  // Without a name: MPE hands out the events of states in pairs.
  EventDefinition guess_event(std::int32_t id) const;

  // no_rank if unknown.
  Rank world_rank(std::int32_t communicator, std::int32_t rank) const;

  // The host of each rank that has started.
  const std::map<Rank, std::string>& hosts() const { return hosts_; }

 private:
  bool define_event(std::int32_t id, const EventDefinition& definition);
  bool add_member(const Record& record);
  bool is_rank(std::int32_t rank) const { return rank >= 0 && rank < preamble_.world_size; }

  Preamble preamble_;
  std::map<std::int32_t, EventDefinition> events_;
  IntegerMap<Rank> world_ranks_;
  std::map<Rank, std::string> hosts_;
};

}  // namespace ranksight::mpe
