#pragma once

#include "read/gpu_job/feed.hpp"
#include "read/nsight/database.hpp"

namespace ranksight::nsight {

using gpu_job::Layer;
using gpu_job::Process;

struct Thread {
  Process* process;
  LaneId lane;
};

// A size or an id, with 0 for NULL.
inline std::uint64_t unsigned_of(Cell cell) { return static_cast<std::uint64_t>(cell.value_or(0)); }
inline std::uint64_t size_of(Cell cell) { return cell > 0 ? unsigned_of(cell) : 0; }

// One export while it is read: what the readers of all its tables share.
class ExportFile {
 public:
  // `number` is its place among the inputs.
  ExportFile(gpu_job::ProfiledFile& profiled, std::uint64_t number, Reading& reading, LaneSorter& sorter);

  // On the clock of the job. Empty unless the times are valid.
  std::optional<Window> window(Cell start, Cell end) const {
    return start && end ? gpu_job::valid_window(Int128{*start} + zero_, Int128{*end} + zero_) : std::nullopt;
  }

  // For the few times that nsys forgets to move when it is told to shift or normalize them.
  Cell with_shift(Cell time) const;

  // By a globalPid or a globalTid.
  Process& process(Cell global_id);

  Thread thread(Cell global_tid) {
    const auto found = threads_.find(unsigned_of(global_tid));
    return found == threads_.end() ? add_thread(global_tid) : found->second;
  }

  bool has_thread(Cell global_tid) const { return threads_.contains(unsigned_of(global_tid)); }

  // Of an entry in the table of strings, as `make` turns it into a function. `known` remembers it.
  template <class Make>
  std::optional<FunctionId> function(Cell id, IntegerMap<FunctionId>& known, Make make) {
    if (!id) return std::nullopt;
    if (const auto found = known.find(unsigned_of(id)); found != known.end()) return found->second;
    const std::optional<std::string_view> name = database.string(id);
    return name ? std::optional(known[unsigned_of(id)] = make(*name)) : std::nullopt;
  }

  void note_damage(std::string_view table, const Rows& rows) const;
  Place place() const { return {number_, 0, file.input->name()}; }

  // Names the threads and hands over what is left.
  void finish();

  gpu_job::ProfiledFile& file;
  Trace& trace;
  Database database;
  gpu_job::Feed feed;
  std::int64_t release_year = 0;  // of Nsight Systems; 0 if unknown
  bool has_start_time = false;

 private:
  void read_clock();
  void read_host();
  void read_launchers_rank();
  Thread add_thread(Cell global_tid);

  std::uint64_t number_;
  Time zero_ = 0;
  Time shift_ = 0;  // what the export has added
  IntegerMap<Thread> threads_;
};

}  // namespace ranksight::nsight
