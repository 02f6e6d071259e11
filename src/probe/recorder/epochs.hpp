// The one-sided epochs of MPI_Win_post, MPI_Win_start, MPI_Win_complete and MPI_Win_wait.
#pragma once

#include <numeric>

#include "probe/recorder/call.hpp"

namespace ranksight::probe {

// The ranks that a group's members have in a window. MPI must have accepted both.
inline std::vector<int> ranks_in(MPI_Win window, MPI_Group group) {
  int size = 0;
  mpi.group_size(group, &size);
  if (size == 0) return {};
  std::vector<int> own(static_cast<std::size_t>(size));
  std::iota(own.begin(), own.end(), 0);
  std::vector<int> ranks = own;
  MPI_Group all{};
  mpi.win_get_group(window, &all);
  mpi.group_translate_ranks(group, size, own.data(), all, ranks.data());
  mpi.group_free(&all);
  std::erase(ranks, MPI_UNDEFINED);
  return ranks;
}

// After the call has succeeded. MPI may make an origin wait for its target in either of the origin's two calls.
template <bool IsFortran>
[[gnu::noinline]] void note_epoch(Call<IsFortran>& call) {
  using enum layout::EpochTag;
  using layout::Event;
  const std::uint32_t window = call.accepted_number();
  const auto write = [&](Event event, const std::vector<int>& peers, layout::EpochTag tag) {
    for (const int rank : peers) {
      const auto peer = static_cast<std::uint64_t>(rank) + 1;
      if (call.counts(event, window, peer, static_cast<std::uint64_t>(tag))) call.write(event, window, peer, tag);
    }
  };
  std::vector<int> named = call.has('G') ? ranks_in(call.window(), call.group()) : std::vector<int>();
  call.process.epochs.with(call.window(), [&](Epochs& open) {
    if (call.action() == Action::expose) {
      open.origins = std::move(named);
      write(Event::signal, open.origins, may_start);
      write(Event::signal, open.origins, may_complete);
    } else if (call.action() == Action::begin_access) {
      open.targets = std::move(named);
      write(Event::signalled, open.targets, may_start);
    } else if (call.action() == Action::end_access) {
      write(Event::signal, open.targets, completed);
      write(Event::signalled, std::exchange(open.targets, {}), may_complete);
    } else {
      write(Event::signalled, std::exchange(open.origins, {}), completed);
    }
  });
}

}  // namespace ranksight::probe
