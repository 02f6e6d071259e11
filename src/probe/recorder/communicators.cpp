#include "probe/recorder/communicators.hpp"

#include <numeric>
#include <vector>

namespace ranksight::probe {
namespace {

std::string as_peers(const std::vector<int>& ranks) {
  Payload peers;
  for (const int rank : ranks) {
    if (rank >= 0) peers.add(std::int64_t{rank} + 1);
  }
  return std::string(peers);
}

}  // namespace

// As runs of world ranks: the first + 1, or 0 outside the world, the step as a signed varint, and the length.
// It frees the group.
std::string Communicators::members_of(MPI_Group group) {
  MPI_Group all = world_.group();
  int size = 0;
  mpi.group_size(group, &size);
  std::vector<int> own(static_cast<std::size_t>(size));
  std::iota(own.begin(), own.end(), 0);
  std::vector<int> ranks = own;
  if (group != all) mpi.group_translate_ranks(group, size, own.data(), all, ranks.data());
  mpi.group_free(&group);
  mpi.group_free(&all);
  std::ranges::replace(ranks, MPI_UNDEFINED, -1);
  Payload runs;
  for (std::size_t first = 0, last = 1; first < ranks.size(); first = last++) {
    const std::int64_t step = last < ranks.size() ? ranks[last] - ranks[first] : 0;
    while (last < ranks.size() && ranks[last] - ranks[last - 1] == step) ++last;
    runs.add(std::int64_t{ranks[first]} + 1);
    runs.add(step < 0 ? -2 * step - 1 : 2 * step);
    runs.add(std::uint64_t{last - first});
  }
  return std::string(runs);
}

Communicators::Known Communicators::described(MPI_Comm communicator) {
  MPI_Group group{};
  mpi.comm_group(communicator, &group);
  Known known{.members = members_of(group)};
  int is_inter = 0;
  mpi.comm_test_inter(communicator, &is_inter);
  if (is_inter == 0) {
    known.topology = Topology::of(communicator);
    return known;
  }
  mpi.comm_remote_group(communicator, &group);
  known.remote_members = members_of(group);
  return known;
}

Communicators::Known Communicators::defined(Known known, std::optional<Number> parent) {
  known.number = journal_.define_communicator(Payload(parent ? *parent + 1 : 0, known.members, known.remote_members));
  if (const auto& [sources, destinations] = known.topology; !sources.empty() || !destinations.empty())
    journal_.define(layout::Definition::neighbours, Payload(known.number, as_peers(sources), as_peers(destinations)));
  return known;
}

Communicators::Known Communicators::like(MPI_Comm original) {
  const Number parent = of(original);
  return defined(
      parent == 0 ? described(original) : communicators_.with(original, [](const Known& known) { return known; }),
      parent);
}

Communicators::Number Communicators::of(MPI_Comm communicator) {
  if (!find(communicator)) add(communicator, {});
  return find(communicator).value_or(0);
}

Communicators::Number Communicators::of_window(MPI_Win window) {
  if (const std::optional<Number> number = find_window(window)) return *number;
  MPI_Group group{};
  mpi.win_get_group(window, &group);
  const Known made = defined({.members = members_of(group)}, {});
  return windows_.with(window, [&](Known& known) { return known.number = made.number; });
}

void Communicators::add(MPI_Comm communicator, std::optional<Number> parent) {
  Known made = defined(described(communicator), parent);
  communicators_.with(communicator, [&](Known& known) { known = std::move(made); });
}

void Communicators::add_copy(MPI_Comm copy, MPI_Comm original) {
  Known made = like(original);
  communicators_.with(copy, [&](Known& known) { known = std::move(made); });
}

void Communicators::add_window(MPI_Win window, MPI_Comm parent) {
  const Number number = like(parent).number;
  windows_.with(window, [&](Known& known) { known.number = number; });
}

void Communicators::add_file(MPI_File file, MPI_Comm parent) {
  const Number number = like(parent).number;
  files_.with(file, [&](Known& known) { known.number = number; });
}

Communicators::Number Communicators::add_persistent(MPI_Comm parent, std::string_view routine) {
  const Number number = like(parent).number;
  journal_.define(layout::Definition::persistent, Payload(number, routine));
  return number;
}

void Communicators::forget_file(MPI_File file) {
  files_.with(file, [](Known& known) { known = {}; });
}

void Communicators::forget(MPI_Comm communicator, Number number) {
  communicators_.with(communicator, [&](Known& known) {
    if (known.number == number) known = {};
  });
}

void Communicators::forget_window(MPI_Win window) {
  windows_.with(window, [](Known& known) { known = {}; });
}

}  // namespace ranksight::probe
