// The rows of the MPI tables, kept until all files have told their communicators.
#pragma once

#include <mutex>

#include "base/spill_sorter.hpp"
#include "read/nsight/export_file.hpp"

namespace ranksight::nsight {

enum class MpiVerb : std::uint8_t { other, send, receive, exchange, start, complete, collective };

// A call has one for each of its requests, and an exchange has one for each direction.
struct MpiRow {
  static constexpr std::int32_t absent = std::numeric_limits<std::int32_t>::min();

  Window time;
  std::int64_t communicator = 0;
  std::uint64_t request = 0;
  std::uint64_t bytes = 0;
  std::int32_t peer = absent;  // or the root
  std::int32_t tag = absent;
  LaneId lane{};
  FunctionId function{};
  MpiVerb verb = MpiVerb::other;
  Collective collective = Collective::none;
  bool is_persistent = false;  // it only prepares its request
};

struct MpiProcess {
  std::size_t list = 0;            // in the log
  std::set<std::int64_t> handles;  // of communicators; no more than two are kept
};

// What a file has put into the log.
struct MpiShare {
  std::map<const Process*, MpiProcess> processes;
  bool hides_idle_halves = false;  // an exchange with MPI_PROC_NULL on one side looks like one with equal halves
  Place place;
};

class MpiLog {
  struct EarliestCall {
    bool operator()(const MpiRow& one, const MpiRow& other) const {
      return std::tie(one.time.begin, one.lane) < std::tie(other.time.begin, other.lane);
    }
  };

 public:
  using Sorter = SpillSorter<MpiRow, EarliestCall>;

  explicit MpiLog(const Workspace& workspace) : rows_(workspace, workspace.memory / 8) {}

  // From any thread.
  MpiShare read(ExportFile& file);

  void seal() { rows_.seal(); }
  Sorter::Cursor drain(const MpiProcess& process) { return rows_.drain(process.list); }

 private:
  void read_table(ExportFile& file, std::string_view table, MpiVerb usual, MpiShare& share);
  void append(std::vector<std::pair<std::size_t, MpiRow>>& rows);

  std::mutex mutex_;
  Sorter rows_;
};

}  // namespace ranksight::nsight
