#pragma once

#include <mpi.h>

#include <optional>

#include "probe/journal/journal.hpp"

namespace ranksight::probe {

// Numbers a process's communicators and windows, without talking to other ranks: a reader tells which are the same by
// their parents, members and order. The numbers hang on them as attributes, so a freed handle may be used again.
class Communicators {
 public:
  // After MPI_Init.
  void start(Journal& journal);

  std::uint32_t of(MPI_Comm communicator) { return communicator == MPI_COMM_WORLD ? 0 : look_up(communicator); }
  [[gnu::noinline]] std::uint32_t of_window(MPI_Win window, std::optional<std::uint32_t> parent = {});
  [[gnu::noinline]] std::uint32_t add(MPI_Comm communicator, std::optional<std::uint32_t> parent);

 private:
  [[gnu::noinline]] std::uint32_t look_up(MPI_Comm communicator);
  Payload members_of(MPI_Group group) const;

  Journal* journal_ = nullptr;
  MPI_Group world_{};
  int communicator_key_ = MPI_KEYVAL_INVALID;
  int window_key_ = MPI_KEYVAL_INVALID;
};

}  // namespace ranksight::probe
