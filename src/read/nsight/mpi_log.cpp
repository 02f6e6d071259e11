#include "read/nsight/mpi_log.hpp"

#include "base/text.hpp"

namespace ranksight::nsight {
namespace {

constexpr std::size_t rows_at_once = 1024;

// `usual` is what most calls of its table do.
MpiRow row_for(FunctionId function, const std::string& spelling, MpiVerb usual) {
  const std::string name = lower_case(spelling);
  MpiRow row{.time = {}, .function = function, .verb = usual, .is_persistent = name.ends_with("_init")};
  if (usual == MpiVerb::send) {
    if (contains(name, "recv")) row.verb = contains(name, "sendrecv") ? MpiVerb::exchange : MpiVerb::receive;
    if (!contains(name, "recv") && !contains(name, "send")) row.verb = MpiVerb::other;
  } else if (usual == MpiVerb::complete) {
    if (contains(name, "start")) row.verb = MpiVerb::start;
  } else if (usual == MpiVerb::collective) {
    std::string blocking = name.substr(0, name.rfind("_init"));
    if (blocking.starts_with("mpi_i")) blocking.erase(4, 1);
    row.collective = role_by_name(blocking).collective;
    if (row.collective == Collective::none) row.verb = MpiVerb::other;
  }
  return row;
}

std::int32_t narrowed(Cell cell) {
  return cell && std::in_range<std::int32_t>(*cell) ? static_cast<std::int32_t>(*cell) : MpiRow::absent;
}

}  // namespace

void MpiLog::append(std::vector<std::pair<std::size_t, MpiRow>>& rows) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [list, row] : rows) rows_.append(list, row);
  rows.clear();
}

void MpiLog::read_table(ExportFile& file, std::string_view table, MpiVerb usual, MpiShare& share) {
  IntegerMap<FunctionId> known;
  IntegerMap<MpiRow> patterns;
  const auto intern = [&](std::string_view name) {
    const FunctionId function = file.trace.functions.intern(name);
    patterns[raw(function)] = row_for(function, file.trace.functions[function].name, usual);
    return function;
  };
  std::vector<std::pair<std::size_t, MpiRow>> batch;
  Rows rows = file.database.rows(table, {"start", "end", "globalTid", "textId", "commHandle", "requestHandle", "size",
                                         "tag", usual == MpiVerb::collective ? "rootRank" : "remoteRank"});
  while (rows.next()) {
    const auto [start, end, tid, name, handle, request, size, tag, peer] = rows.numbers<9>();
    const std::optional<FunctionId> function = file.function(name, known, intern);
    const bool is_sending_half =
        function && patterns.at(raw(*function)).verb == MpiVerb::exchange && file.with_shift(end) == start;
    const std::optional<Window> time = file.window(start, is_sending_half ? start : end);
    if (!time || !function) {
      file.note_damage(table, rows);
      continue;
    }
    const Thread thread = file.thread(tid);
    MpiProcess& process = share.processes.try_emplace(thread.process, MpiProcess{raw(thread.lane), {}}).first->second;
    if (handle && process.handles.size() < 2) process.handles.insert(*handle);
    MpiRow& row = batch.emplace_back(process.list, patterns.at(raw(*function))).second;
    row.time = *time;
    row.communicator = handle.value_or(0);
    row.request = unsigned_of(request);
    row.bytes = size_of(size);
    row.peer = narrowed(peer);
    row.tag = narrowed(tag);
    row.lane = thread.lane;
    file.file.session.cover({time->begin, time->end});
    if (batch.size() == rows_at_once) append(batch);
  }
  append(batch);
}

MpiShare MpiLog::read(ExportFile& file) {
  MpiShare share{{}, file.release_year > 0 && file.release_year < 2025, file.place()};
  read_table(file, "MPI_P2P_EVENTS", MpiVerb::send, share);
  read_table(file, "MPI_COLLECTIVES_EVENTS", MpiVerb::collective, share);
  read_table(file, "MPI_START_WAIT_EVENTS", MpiVerb::complete, share);
  read_table(file, "MPI_OTHER_EVENTS", MpiVerb::other, share);
  return share;
}

}  // namespace ranksight::nsight
