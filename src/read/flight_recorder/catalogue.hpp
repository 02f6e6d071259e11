// What the dumps of a job share. Ids depend on the timing of threads.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "model/trace.hpp"
#include "read/flight_recorder/dump.hpp"

namespace ranksight::flight_recorder {

enum class GroupId : std::uint32_t {};
enum class CallId : std::uint32_t {};

struct Group {
  std::string name;
  std::string label;          // "0 (default_pg)"
  std::vector<Rank> members;  // by their numbers within it; empty if the dumps do not list them
  bool is_world = false;
};

// What entries that are made at one place have in common.
struct Call {
  enum class Kind : std::uint8_t { collective, send, receive };

  std::string name;  // "nccl:send"
  std::string type;
  std::string place;
  std::string routine;
  FunctionId function{};
  SiteId site{};
  Kind kind = Kind::collective;
  Rank peer = no_rank;  // by its number within the group
  std::uint32_t element_size = 1;
  bool needs_all = false;        // no member can finish it before all have begun
  bool has_equal_sizes = false;  // on all members
  bool ends_batch = false;       // it stands for the entries before it that have its numbers
  bool reports_success = true;   // as NCCL and its likes do; gloo tells only that a call is over
};

// Any thread may intern.
class Catalogue {
 public:
  explicit Catalogue(Trace& trace) : trace_(trace) {}

  // Groups of one name differ if their members do. Throws Malformed if `ranks` is no list of ranks.
  GroupId intern(std::string_view name, std::string_view purpose, std::string_view ranks);

  // `key` is the entry's `key_of`.
  CallId intern(std::string_view key, const Entry& entry);
  static void key_of(const Entry& entry, std::string& key);

  const Group& operator[](GroupId id) const { return groups_[raw(id)]; }
  const Call& operator[](CallId id) const { return calls_[raw(id)]; }

 private:
  Call describe(const Entry& entry);

  Trace& trace_;
  std::mutex mutex_;
  AppendOnly<Group> groups_;
  AppendOnly<Call> calls_;
  TextMap<GroupId> group_ids_;
  TextMap<CallId> call_ids_;
};

// Of "[0, 1]". Throws Malformed.
std::vector<Rank> parse_members(std::string_view ranks);

}  // namespace ranksight::flight_recorder
