#include "read/nsight/communicators.hpp"

namespace ranksight::nsight {

std::vector<CommunicatorRow> read_communicators(ExportFile& file) {
  for (Rows rows = file.database.rows("MPI_RANKS", {"globalTid", "rank"}); rows.next();) {
    if (const auto [tid, rank] = rows.numbers<2>(); rank && gpu_job::is_rank(*rank)) {
      file.process(tid).rank = static_cast<Rank>(*rank);
    } else {
      file.note_damage("MPI_RANKS", rows);
    }
  }
  std::vector<CommunicatorRow> found;
  Rows rows = file.database.rows("MPI_COMMUNICATORS", {"rank", "timestamp", "commHandle", "parentHandle", "localRank",
                                                       "size", "groupRoot", "groupRootUid"});
  while (rows.next()) {
    const auto [rank, timestamp, handle, parent, own_rank, size, root, number] = rows.numbers<8>();
    const std::optional<Window> time = file.window(file.with_shift(timestamp), file.with_shift(timestamp));
    if (!rank || !gpu_job::is_rank(*rank) || !time || !handle) {
      file.note_damage("MPI_COMMUNICATORS", rows);
      continue;
    }
    found.push_back({static_cast<Rank>(*rank), time->begin, handle, parent, own_rank, root, number});
    if (size && gpu_job::is_rank(*size) && parent.value_or(0) == 0)
      file.file.world_size = std::max(file.file.world_size, static_cast<Rank>(*size));
  }
  return found;
}

Rank Communicator::world_rank(std::int64_t member) const {
  if (!members) return gpu_job::is_rank(member) ? static_cast<Rank>(member) : no_rank;
  const auto found = members->find(member);
  return found == members->end() ? no_rank : found->second;
}

// Members know a new group by its root and the root's number for it, and a duplicate as the nth of its parent.
Communicators::Communicators(std::vector<CommunicatorRow> rows) {
  std::ranges::stable_sort(rows, {}, [](const CommunicatorRow& row) { return std::pair(row.rank, row.time); });
  std::map<std::tuple<bool, std::int64_t, std::int64_t>, std::uint32_t> ids;
  const auto id_of = [&](bool is_duplicate, std::int64_t origin, std::int64_t number) {
    return ids.try_emplace({is_duplicate, origin, number}, static_cast<std::uint32_t>(ids.size() + 1)).first->second;
  };
  std::map<std::pair<Rank, std::uint32_t>, std::int64_t> duplicates;
  for (const CommunicatorRow& row : rows) {
    std::optional<Communicator> made;
    if (row.root && row.own_rank) {
      const std::uint32_t id = id_of(false, *row.root, row.number_at_root.value_or(0));
      members_[id][*row.own_rank] = row.rank;
      made = {id, &members_[id]};
    } else if (row.parent.value_or(0) == 0) {
      if (row.own_rank == row.rank && !knows_any_of(row.rank)) made = world;
    } else if (const Communicator* const parent = find(row.rank, *row.parent, row.time); parent && !row.own_rank) {
      made = {id_of(true, parent->id, duplicates[{row.rank, parent->id}]++), parent->members};
    }
    by_handle_[{row.rank, *row.handle, row.time}] = made;
  }
}

bool Communicators::knows_any_of(Rank rank) const {
  const auto first = by_handle_.lower_bound({rank, std::numeric_limits<std::int64_t>::min(), -time_limit});
  return first != by_handle_.end() && std::get<0>(first->first) == rank;
}

const Communicator* Communicators::find(Rank rank, std::int64_t handle, Time time) const {
  const auto after = by_handle_.upper_bound({rank, handle, time});
  if (after == by_handle_.begin()) return nullptr;
  const auto& [key, communicator] = *std::prev(after);
  return std::get<0>(key) == rank && std::get<1>(key) == handle && communicator ? &*communicator : nullptr;
}

}  // namespace ranksight::nsight
