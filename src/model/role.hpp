#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ranksight {

enum class Category : std::uint8_t {
  compute,
  communication,
  synchronisation,
  io,
  idle,
  overhead,  // neither the program's own work nor waiting for others, such as flushing the trace
};
constexpr std::size_t category_count = 6;

// Who has to wait for whom in a collective call.
enum class Collective : std::uint8_t {
  none,
  barrier,
  all_reduce,
  all_to_all,  // any other in which every rank needs every other
  from_root,
  to_root,
  other,  // promises no order, so nothing is matched with it
  loose,  // all take part, but a rank need not wait for all: a scan, or collective I/O
};

// A function's part in messages. It counts only where the function communicates.
struct MessageRole {
  bool receives_or_waits = false;
  bool completes_receives = false;  // blocks until some have arrived
  bool returns_at_once = false;
  bool polls = false;            // asks whether something is done, and returns at once
  bool probes = false;           // tells of a message, and leaves it to the next receive
  bool may_block = false;        // until another rank has done something
  bool launches_kernel = false;  // where the run has collective kernels, it is those that wait
};

// What a function tells of the run as a whole.
enum class Stage : std::uint8_t {
  none,
  start_up,   // the judged span begins when it ends
  shut_down,  // and ends when this begins
  flush,      // the tracer holds the thread up
  untraced,   // what the rank does meanwhile is not known
};

// The names by which exports keep what a run lacks.
constexpr std::string_view flush_name = "(trace flush)";
constexpr std::string_view untraced_name = "(not recorded)";
constexpr std::string_view missing_ranks_name = "(ranks are missing)";

// And those by which a recording shows what is no function.
constexpr std::string_view summed_name = "(kept as sums)";
constexpr std::string_view starved_name = "(waiting for a core)";
constexpr std::string_view team_wait_name = "(OpenMP wait)";
constexpr std::string_view formatting_name = "(formatting text)";

// PyTorch's profiler names each step so, with its number.
constexpr std::string_view step_label = "ProfilerStep#";

// What a function is for. A reader sets the category and the collective from its format's own fields, where it has
// them; the rest comes from the name.
struct Role {
  Category category = Category::compute;
  Collective collective = Collective::none;
  MessageRole messages{};
  Stage stage = Stage::none;
  bool is_of_thread_team = false;    // a barrier, fork or join of threads that share their work
  bool sounds_like_waiting = false;  // a weak hint, for timers that cannot tell waiting from work
  bool lacks_core = false;
  bool is_label = false;  // a profiler marks a step or its own time with it, so it is no work
};

// By the one table of well-known names: MPI, NCCL, RCCL, gloo, OpenSHMEM, OpenMP and POSIX. Every function starts so.
Role role_by_name(std::string_view name);

std::string_view name_of(Category category);

// Time spent on other ranks or threads rather than on the program's own work.
constexpr bool is_cooperation(Category category) {
  return category == Category::communication || category == Category::synchronisation;
}

}  // namespace ranksight
