// One rank's file, as it is written.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "model/ids.hpp"

namespace ranksight::flight_recorder {

struct SourceFrame {
  std::string_view file{};
  std::string_view function{};
  std::int64_t line = 0;
};

// A collective, a send or a receive. Numbers that the dump lacks are -1, and times 0.
struct Entry {
  std::string_view name{};  // "nccl:all_reduce", "nccl:send 0->1"
  std::string_view group{};
  std::string_view group_purpose{};
  std::string_view type{};       // of the first input
  SourceFrame frame{};           // the innermost of the user's own
  std::int64_t record = -1;      // counts the rank's entries from 0
  std::int64_t group_slot = -1;  // the rank's own number for the group
  std::int64_t sequence = -1;    // of the group's latest collective, this one included
  std::int64_t message_sequence = -1;
  std::uint64_t elements = 0;  // of all inputs
  Time created = 0;
  Time seen = 0;  // when the watchdog last saw it start or end
  std::int64_t timeout_ms = -1;
  double duration_ms = -1;
  bool is_completed = false;
  bool is_retired = false;  // nobody watches it any longer
};

struct ListedGroup {
  std::string_view name{};
  std::string_view ranks{};  // "[0, 1]"
};

// The numbers of a group's last calls. Collectives and messages are numbered apart, and either may be meant.
struct GroupStatus {
  std::int64_t slot = -1;
  std::int64_t enqueued = -1;
  std::int64_t completed = -1;
};

// Nothing else of a dump is looked at, so whatever else it holds goes no further.
struct Dump {
  std::vector<Entry> entries;
  std::vector<ListedGroup> groups;
  std::vector<GroupStatus> statuses;
};

class DumpParser {
 public:
  DumpParser();
  ~DumpParser();

  // That many bytes must be readable behind `bytes`.
  static constexpr std::size_t padding = 64;

  // Its texts last until the next call, and as long as `bytes`. Throws Malformed, or std::length_error if it needs more
  // than `memory`.
  const Dump& parse(std::string_view bytes, std::uint64_t memory);

 private:
  struct Json;

  std::unique_ptr<Json> json_;
  Dump dump_;
};

constexpr bool is_pickle(std::string_view head) {
  return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

}  // namespace ranksight::flight_recorder
