// What one process's file defines.
#pragma once

#include "model/ids.hpp"
#include "model/role.hpp"
#include "read/reading.hpp"
#include "read/recording/stream_file.hpp"

namespace ranksight::recording {

// Turns ticks into nanoseconds since 1970.
class Timebase {
 public:
  void add_clock(std::uint64_t tick, Time monotonic);
  void add_offset(Time monotonic, Time offset) { offsets_.push_back({monotonic, offset}); }

  // Once all are added. `own_offset` holds if the process never compared its clock with rank 0's.
  void seal(Time own_offset);

  void shift(Time by);

  Time time_of(std::uint64_t tick) const;
  Time length_of(std::uint64_t ticks) const;
  Time last_known() const { return time_of(points_.back().tick); }

 private:
  struct Point {
    std::uint64_t tick;
    Time time;
    double rate = 1;  // nanoseconds a tick, from here on
  };
  struct Offset {
    Time at;
    Time amount;
  };

  std::vector<Point> points_;
  std::vector<Offset> offsets_;
};

struct Module {
  std::string path;
  std::string build_id;
  auto operator<=>(const Module&) const = default;
};

// What the records of a collective are matched as.
struct Pattern {
  Collective kind = Collective::all_to_all;
  bool is_among_neighbours = false;

  // For MPI_Bcast, MPI_Ibcast, MPI_Bcast_init and their like.
  static Pattern of(std::string_view routine);
};

struct Call {
  std::string name;
  std::size_t module = 0;  // + 1
  std::uint64_t return_address = 0;
  std::size_t frame = 0;  // that it is made from, if that is known
  std::size_t file = 0;   // + 1
  bool is_mpi = false;
  Pattern pattern{};
  FunctionId function = FunctionId::idle;  // these three are set once the run is chosen
  SiteId site = SiteId::none;
  ContextId stack = ContextId::idle;  // as in a Stack

  bool is_timer() const { return return_address == 0; }
};

struct CommunicatorDefinition {
  std::size_t parent = 0;  // + 1
  std::string members;
  std::string remote_members;
  std::vector<std::uint64_t> sources{};  // of its topology, each peer once
  std::vector<std::uint64_t> destinations{};
  std::optional<Pattern> persistent{};  // if it stands for a persistent collective
};

struct PathTotals {
  std::size_t parent = 0;  // + 1
  std::size_t call = 0;
  std::uint64_t calls = 0;
  Time wall = 0;
  Time cpu = 0;
  std::uint64_t heap = 0;  // + 1
};

struct ThreadTotals {
  std::uint64_t first_tick = 0;
  std::uint64_t last_tick = 0;
  std::vector<PathTotals> paths{};
};

// An address in a module, or a line of a script.
struct Spot {
  std::size_t module = 0;  // + 1
  std::uint64_t address = 0;
  std::string function{};  // these three of a script
  std::string file{};
  std::uint64_t line = 0;

  bool is_script() const { return !file.empty() || !function.empty(); }
};

// A sampled stack. It is a node of the run's tree of those, and not of the trace's.
struct Stack {
  ContextId node = ContextId::idle;
  bool is_whole = true;     // else its outer frames are unknown
  bool is_in_team = false;  // OpenMP's runtime is on it
};

struct Frame {
  std::size_t caller = layout::no_caller;
  std::size_t spot = 0;
  Stack stack{};  // set once the run is chosen
};

struct Pause {
  std::uint64_t begin = 0;  // a tick
  std::optional<std::uint64_t> end{};
  std::vector<Skipped> skipped{};
};

// The start of a send or a receive.
struct Posting {
  std::uint64_t communicator = 0;
  std::uint64_t peer = 0;  // + 1; 0 for any
  std::uint64_t tag = 0;
  std::uint64_t tick = 0;

  auto operator<=>(const Posting&) const = default;
};

struct Process {
  // What is damaged is left out, and noted in `is_damaged`.
  Process(const Input& input, const Workspace& workspace, Diagnostics& diagnostics);

  bool ended_well() const { return has_begun_mpi ? has_ended_mpi : file.is_closed(); }

  // Whether its last calls may be missing, although it was not killed.
  bool is_cut_off() const {
    return !why_stopped.empty() || is_damaged || file.is_cut() || (!pauses.empty() && !pauses.back().end);
  }

  StreamFile file;
  std::string folder;
  std::string run;  // empty if the file ends before it says
  Rank rank = 0;
  std::uint64_t ranks = 0;
  std::string host;
  Time start = 0;  // since 1970
  Timebase clock;
  std::vector<Module> modules;
  std::vector<Call> calls;
  std::vector<CommunicatorDefinition> communicators;  // without the world
  std::map<std::uint32_t, ThreadTotals> totals;
  std::map<std::string, std::uint64_t> repairs;
  std::string why_stopped;
  bool has_begun_mpi = false;
  bool has_ended_mpi = false;
  bool is_damaged = false;
  bool is_spawned = false;
  std::optional<std::uint64_t> started;   // the tick at which MPI was ready
  std::vector<Pause> pauses;              // by MPI_Pcontrol
  std::vector<Pause> breaks;              // those and the holes of its threads, by their begins
  std::vector<Posting> unseen_wildcards;  // receives that took a message without telling which
  std::vector<Posting> cancelled_sends;
  std::vector<Spot> spots;
  std::vector<Frame> frames{layout::first_frame};
  std::vector<std::string> files;
  std::map<std::uint32_t, std::string> cores;  // by stream: a bit for each
  std::vector<std::string> remarks;
  std::string origin;
  std::uint64_t inode = 0;
  bool is_made_here = false;  // by this user, in this very file
  bool is_plain = false;      // it has used neither MPI nor timers
  Time own_offset = 0;        // what makes its monotonic clock count from 1970

 private:
  void define(layout::Definition kind, ByteReader in);
  void describe_communicator(layout::Definition kind, ByteReader& in);
  void define_course(layout::Definition kind, ByteReader& in);
  void define_call(ByteReader& in);
  void define_inside(layout::Definition kind, ByteReader& in);
};

}  // namespace ranksight::recording
