// What the lines of one file mean for the lines after them.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <tuple>
#include "model/trace.hpp"
#include "read/gasnet/gasnet.hpp"
#include "read/gasnet/heap_reader.hpp"
#include "read/gasnet/line.hpp"
#include "read/gasnet/runs.hpp"
#include "read/readers.hpp"

namespace ranksight::gasnet {

// "I am thread T of TT, on node N of NN, in job <JOB>"
struct Magic {
  std::string id;
  std::int32_t thread = 0;
  std::int32_t threads = 0;
  Rank node = 0;
  Rank nodes = 0;
  std::string job{};

  static auto members(auto& self) {
    return std::tie(self.id, self.thread, self.threads, self.node, self.nodes, self.job);
  }
};

struct Node {
  bool started = false;  // it has written a magic line
  std::string host{};
};

// The writer of the lines with one id.
struct Thread {
  std::string_view id;
  LaneId lane{};
  Node* node = nullptr;
  std::uint32_t reader = no_reader;  // the process that gets its lane
  Extent extent{};
  bool in_region = false;
  Time last_barrier_end = -time_limit;
  std::array<std::string, 2> notes{};  // for its next copy outside a region, and inside one
};

// All but `thread` is called by one thread at a time, in the order of the lines. Where several read it together,
// every process is told of every line that bears on later ones, and the leader of every flaw.
class TraceFile {
 public:
  TraceFile(Trace& trace, std::size_t number, std::string name, Rules rules, const Readers& readers);

  const Readers& readers() const { return readers_; }

  // Before anything else of a thread.
  void meet(Thread& thread) {
    if (thread.reader == no_reader) trace_.lanes.edit(thread.lane).reader = thread.reader = readers_.next_turn();
  }

  // From any thread. `id` is valid.
  Thread& thread(std::string_view id);

  // `thread` is null unless the line is an event. Lines are numbered from 0 in the current shard.
  void read_mark(const Line& line, Thread* thread, std::uint64_t number);

  // Says whether it is internal, and gives it a site if it has none.
  void place(Transfer& transfer, const Thread& thread) {
    if (transfer.site == SiteId::none) place_unlocated(transfer, thread);
    transfer.internal |= thread.in_region;
  }

  // For a copy that is placed, or null if another process has it.
  void describe(Transfer* copy, Thread& thread, std::string_view description);

  // For a last line without a newline that is no event.
  void read_unended(const Line& line);

  void note(const Flaw& flaw, std::uint64_t line, std::uint64_t count = 1);
  void end_shard(std::uint64_t lines) { lines_before_ += lines; }

  // Completes the file's lanes and warnings.
  void finish();

  bool has_trace() const { return has_header_ || !threads_.empty(); }
  const std::vector<Magic>& magic() const { return magic_; }
  const std::vector<RunSign>& signs() const { return signs_; }
  Rank nodes_in_header() const { return nodes_in_header_; }
  std::vector<HeapReport> take_heaps() { return heaps_.take_reports(); }

 private:
  void read_header(const Line& line, std::uint64_t number);
  void read_magic(std::string_view text, Thread& thread, std::uint64_t number);
  void place_unlocated(Transfer& transfer, const Thread& thread);

  Trace& trace_;
  std::size_t number_;
  std::string name_;
  Rules rules_;
  Readers readers_;
  std::uint64_t lines_before_ = 0;

  std::mutex mutex_;  // for adding to the two maps
  std::map<std::string, Thread, std::less<>> threads_;
  std::map<Rank, Node> nodes_;

  std::vector<Magic> magic_;
  std::vector<RunSign> signs_;
  HeapReader heaps_;
  bool has_header_ = false;
  bool has_magic_since_header_ = false;  // files joined end to end each have their own start-up
  bool lacks_lines_ = false;
  bool is_cut_ = false;
  Rank nodes_in_header_ = 0;
  std::uint64_t startup_events_ = 0;
  SiteId startup_site_ = SiteId::none;
  SiteId unknown_site_ = SiteId::none;
  TextMap<SiteId> copy_sites_;
  std::string copy_key_;
};

}  // namespace ranksight::gasnet
