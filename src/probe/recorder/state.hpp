// What the recorder remembers from call to call.
#pragma once

#include "probe/preload/invocation.hpp"
#include "probe/recorder/communicators.hpp"
#include "probe/recorder/pauses.hpp"
#include "probe/recorder/poll_run.hpp"
#include "probe/recorder/requests.hpp"
#include "probe/recorder/unseen_receives.hpp"

namespace ranksight::probe {

// The other sides of a window's open epochs, as peers.
struct Epochs {
  std::vector<int> origins;
  std::vector<int> targets;
};

struct ProcessState {
  Journal& journal;
  Insight& insight;
  World world{journal};
  Communicators communicators{journal, world};
  Pauses pauses{journal, insight.is_paused};
  Requests requests{};
  UnseenReceives unseen_receives{journal};
  std::atomic<bool> has_cancelled = false;
  HandleMap<MPI_Win, Epochs> epochs{};
  HandleMap<MPI_File, std::uint32_t> file_names{};
  std::atomic<std::uint64_t> collectives_started = 0;
};

// A call that has begun. An error handler may leave it by an exception or a long jump.
struct OpenCall {
  const volatile Word* mark = nullptr;  // on the call's stack
  Word serial = 0;                      // what the mark holds until that stack is used for something else
  const MpiRoutine* routine = nullptr;
  bool is_fortran = false;
  bool is_written = false;

  // `here` is on the stack of a new call.
  bool is_gone(const volatile Word* here) const { return std::greater_equal()(here, mark) || *mark != serial; }

  // Whether the new call is a callback's. Otherwise it is MPI's own, such as that of a Fortran binding to C.
  bool may_hold(const Invocation& inner) const {
    if (!inner.is_from_mpi) return true;
    return routine->runs_callbacks() && (!is_fortran || inner.form.is_fortran || inner.routine != routine);
  }
};

struct ThreadState : CallDepth {
  // Ends the innermost open call, which will not return.
  [[gnu::noinline]] void abandon(Stream& stream) {
    if (!open[--depth].is_written) return;
    stream.write(layout::Event::failed);
    stream.write(layout::Event::leave, stream.advance(ticks()));
  }

  std::array<OpenCall, 8> open{};
  Word serial = 0x9E3779B97F4A7C15;
  PollRun polls;

  CallCache calls;
  const ThreadState* earlier = nullptr;
};

}  // namespace ranksight::probe
