#include "read/mpe/clog2_definitions.hpp"

#include <utility>

#include "base/text.hpp"

namespace ranksight::mpe {
namespace {

constexpr std::int32_t world_communicator = 0;

// Kinds of communicator record.
constexpr std::int32_t self_made = 1;
constexpr std::int32_t freed = 10;

std::string text_at(const Record& record, std::size_t offset, std::size_t size) {
  const std::string_view field = record.part(offset, size);
  return std::string(trimmed(field.substr(0, field.find('\0'))));
}

EventDefinition definition_at(const Record& record, std::size_t offset, EventRole role, std::int32_t first_event) {
  return {role, first_event, text_at(record, offset + 24, 32), text_at(record, offset, 24),
          text_at(record, offset + 56, 40)};
}

std::uint64_t member_key(std::int32_t communicator, std::int32_t rank) {
  return pack(static_cast<std::uint32_t>(communicator), static_cast<std::uint32_t>(rank));
}

}  // namespace

bool Definitions::add(const Record& record) {
  if (record.type == RecordType::communicator) return add_member(record);
  if (record.type == RecordType::event_definition) {
    return define_event(record.integer(0), definition_at(record, 8, EventRole::solo, record.integer(0)));
  }
  const std::int32_t begin = record.integer(1);
  const bool begin_agrees = define_event(begin, definition_at(record, 16, EventRole::begin, begin));
  return define_event(record.integer(2), definition_at(record, 16, EventRole::end, begin)) && begin_agrees;
}

bool Definitions::define_event(std::int32_t id, const EventDefinition& definition) {
  EventDefinition& known = events_.try_emplace(id, definition).first->second;
  return std::exchange(known, definition) == definition;
}

bool Definitions::add_member(const Record& record) {
  const std::int32_t kind = record.integer(0);
  const Rank rank = record.integer(3);
  if (kind == freed || !is_rank(rank)) return true;
  // A communicator's unique id names the host that made it, which for MPI_COMM_SELF is the rank's own.
  if (kind == self_made) hosts_[rank] = text_at(record, 28, 20);
  Rank& known = world_ranks_.try_emplace(member_key(record.integer(1), record.integer(2)), rank).first.value();
  return std::exchange(known, rank) == rank;
}

const EventDefinition* Definitions::event(std::int32_t id) const {
  const auto found = events_.find(id);
  return found == events_.end() ? nullptr : &found->second;
}

EventDefinition Definitions::guess_event(std::int32_t id) const {
  const std::int32_t first = id < preamble_.first_user_event ? preamble_.first_known_event : preamble_.first_user_event;
  if (id < first || id >= preamble_.first_user_solo_event) return {EventRole::solo, id};
  return (std::int64_t{id} - first) % 2 == 0 ? EventDefinition{EventRole::begin, id}
                                             : EventDefinition{EventRole::end, id - 1};
}

Rank Definitions::world_rank(std::int32_t communicator, std::int32_t rank) const {
  if (communicator < 0 || !is_rank(rank)) return no_rank;
  if (communicator == world_communicator) return rank;
  const auto found = world_ranks_.find(member_key(communicator, rank));
  return found == world_ranks_.end() ? no_rank : found->second;
}

}  // namespace ranksight::mpe
