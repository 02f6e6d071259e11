#include "probe/recorder/communicators.hpp"

#include <numeric>
#include <vector>

#include "probe/recorder/arguments.hpp"

namespace ranksight::probe {

void Communicators::start(Journal& journal) {
  journal_ = &journal;
  PMPI_Comm_group(MPI_COMM_WORLD, &world_);
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &communicator_key_, nullptr);
  PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &window_key_, nullptr);
}

// As runs of world ranks: the first + 1, or 0 outside the world, the step as a signed varint, and the length.
// It frees the group.
Payload Communicators::members_of(MPI_Group group) const {
  int size = 0;
  PMPI_Group_size(group, &size);
  std::vector<int> own(static_cast<std::size_t>(size));
  std::vector<int> ranks(own.size());
  std::iota(own.begin(), own.end(), 0);
  PMPI_Group_translate_ranks(group, size, own.data(), world_, ranks.data());
  PMPI_Group_free(&group);
  std::ranges::replace(ranks, MPI_UNDEFINED, -1);
  Payload runs;
  for (std::size_t first = 0, last = 1; first < ranks.size(); first = last++) {
    const std::int64_t step = last < ranks.size() ? ranks[last] - ranks[first] : 0;
    while (last < ranks.size() && ranks[last] - ranks[last - 1] == step) ++last;
    runs.add(std::int64_t{ranks[first]} + 1);
    runs.add(step < 0 ? -2 * step - 1 : 2 * step);
    runs.add(std::uint64_t{last - first});
  }
  return runs;
}

std::uint32_t Communicators::add(MPI_Comm communicator, std::optional<std::uint32_t> parent) {
  int is_inter = 0;
  MPI_Group local{};
  MPI_Group remote{};
  PMPI_Comm_test_inter(communicator, &is_inter);
  PMPI_Comm_group(communicator, &local);
  if (is_inter != 0) PMPI_Comm_remote_group(communicator, &remote);
  const std::uint32_t number = journal_->define_communicator(
      Payload(parent ? *parent + 1 : 0, members_of(local), is_inter != 0 ? members_of(remote) : Payload()));
  PMPI_Comm_set_attr(communicator, communicator_key_, from_word<void*>(number));
  return number;
}

std::uint32_t Communicators::look_up(MPI_Comm communicator) {
  if (communicator == MPI_COMM_NULL) return 0;
  void* number = nullptr;
  int is_known = 0;
  PMPI_Comm_get_attr(communicator, communicator_key_, static_cast<void*>(&number), &is_known);
  return is_known != 0 ? static_cast<std::uint32_t>(reinterpret_cast<Word>(number)) : add(communicator, {});
}

std::uint32_t Communicators::of_window(MPI_Win window, std::optional<std::uint32_t> parent) {
  if (window == MPI_WIN_NULL) return 0;
  void* known = nullptr;
  int is_known = 0;
  PMPI_Win_get_attr(window, window_key_, static_cast<void*>(&known), &is_known);
  if (is_known != 0) return static_cast<std::uint32_t>(reinterpret_cast<Word>(known));
  MPI_Group group{};
  PMPI_Win_get_group(window, &group);
  const std::uint32_t number =
      journal_->define_communicator(Payload(parent ? *parent + 1 : 0, members_of(group), Payload()));
  PMPI_Win_set_attr(window, window_key_, from_word<void*>(number));
  return number;
}

}  // namespace ranksight::probe
