#pragma once

#include <functional>
#include <optional>

#include "probe/recorder/handle_map.hpp"
#include "probe/recorder/topology.hpp"
#include "probe/recorder/world.hpp"

namespace ranksight::probe {

// Numbers a process's communicators, windows, files and persistent collectives, without talking to other ranks: a
// reader tells which are the same by their parents, members and order. The world is 0.
class Communicators {
 public:
  using Number = std::uint32_t;

  Communicators(Journal& journal, World& world) : journal_(journal), world_(world) {}

  // These ask MPI nothing, so the handle may be a wrong one. They are empty if it has no number yet.
  std::optional<Number> find(MPI_Comm communicator) {
    return communicator == mpi.world ? 0 : communicators_.with(communicator, std::mem_fn(&Known::number_or_none));
  }
  std::optional<Number> find_window(MPI_Win window) {
    return windows_.with(window, std::mem_fn(&Known::number_or_none));
  }
  std::optional<Number> find_file(MPI_File file) { return files_.with(file, std::mem_fn(&Known::number_or_none)); }

  // Runs `use` on the topology of a communicator that has a number, and returns its result.
  template <class Use>
  auto with_topology(MPI_Comm communicator, Use use) {
    return communicators_.with(communicator, [&](const Known& known) { return use(known.topology); });
  }

  // These take handles that MPI has accepted.
  [[gnu::noinline]] Number of(MPI_Comm communicator);
  [[gnu::noinline]] Number of_window(MPI_Win window);
  [[gnu::noinline]] void add(MPI_Comm communicator, std::optional<Number> parent);
  [[gnu::noinline]] void add_window(MPI_Win window, MPI_Comm parent);
  [[gnu::noinline]] void add_file(MPI_File file, MPI_Comm parent);

  // Ranks may start their persistent collectives in different orders, so each is a series of its own.
  [[gnu::noinline]] Number add_persistent(MPI_Comm parent, std::string_view routine);

  // It does not touch the copy, which after MPI_Comm_idup is not ready.
  [[gnu::noinline]] void add_copy(MPI_Comm copy, MPI_Comm original);

  // Unless another thread has been given the handle since it had this number.
  [[gnu::noinline]] void forget(MPI_Comm communicator, Number number);
  [[gnu::noinline]] void forget_window(MPI_Win window);
  [[gnu::noinline]] void forget_file(MPI_File file);

 private:
  struct Known {
    Number number = 0;  // 0 if it has none
    std::string members{};
    std::string remote_members{};
    Topology topology{};

    std::optional<Number> number_or_none() const { return number == 0 ? std::nullopt : std::optional(number); }
  };

  Known described(MPI_Comm communicator);
  Known like(MPI_Comm original);
  Known defined(Known known, std::optional<Number> parent);
  std::string members_of(MPI_Group group);

  Journal& journal_;
  World& world_;
  HandleMap<MPI_Comm, Known> communicators_;
  HandleMap<MPI_Win, Known> windows_;
  HandleMap<MPI_File, Known> files_;
};

}  // namespace ranksight::probe
