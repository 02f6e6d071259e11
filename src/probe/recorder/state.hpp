// What the recorder remembers from call to call.
#pragma once

#include <map>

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
  World world{journal};
  Communicators communicators{journal, world};
  Pauses pauses{journal};
  Requests requests{};
  UnseenReceives unseen_receives{};
  std::atomic<bool> has_cancelled = false;
  HandleMap<MPI_Win, Epochs> epochs{};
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

class ThreadState {
 public:
  // The journal's number for a routine that is called from one place.
  std::uint32_t call_of(const Invocation& invocation, Journal& journal) {
    const Place place{invocation.return_address, invocation.routine};
    auto& [recent, call] = recent_[reinterpret_cast<Word>(place.first) % recent_.size()];
    if (recent != place) [[unlikely]] {
      recent = place;
      call = look_up(place, journal);
    }
    return call;
  }

  // Ends the innermost open call, which will not return.
  [[gnu::noinline]] void abandon(Stream& stream) {
    if (!open[--depth].is_written) return;
    stream.write(layout::Event::failed);
    stream.write(layout::Event::leave, stream.advance(ticks()));
  }

  std::array<OpenCall, 8> open{};
  std::size_t depth = 0;
  Word serial = 0x9E3779B97F4A7C15;
  PollRun polls;

 private:
  using Place = std::pair<const void*, const MpiRoutine*>;

  [[gnu::noinline]] std::uint32_t look_up(Place place, Journal& journal) {
    const auto [entry, is_new] = calls_.try_emplace(place);
    if (is_new) entry->second = journal.define_call(place.second->name, place.first);
    return entry->second;
  }

  std::array<std::pair<Place, std::uint32_t>, 512> recent_{};
  std::map<Place, std::uint32_t> calls_;
};

}  // namespace ranksight::probe
