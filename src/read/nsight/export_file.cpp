#include "read/nsight/export_file.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "read/flaws.hpp"

namespace ranksight::nsight {
namespace {

// A global id has the thread in its lowest bits, the process in as many more, and then the machine.
constexpr unsigned id_bits = 24;
constexpr std::uint64_t id_mask = (1U << id_bits) - 1;

// The first that is set counts.
constexpr auto rank_variables =
    std::to_array<std::string_view>({"RANK=", "OMPI_COMM_WORLD_RANK=", "PMIX_RANK=", "PMI_RANK=", "SLURM_PROCID="});

std::optional<Rank> rank_after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  text.remove_prefix(prefix.size());
  if (text.size() > 2 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, text.size() - 2);
  const std::optional<Rank> rank = parse_integer<Rank>(text);
  return rank && gpu_job::is_rank(*rank) ? rank : std::nullopt;
}

}  // namespace

ExportFile::ExportFile(gpu_job::ProfiledFile& profiled, std::uint64_t number, Reading& reading, LaneSorter& sorter)
    : file(profiled),
      trace(reading.trace),
      database(file.input->seekable(reading.workspace, trace.diagnostics), file.input->name()),
      feed(reading, sorter, file),
      number_(number) {
  read_clock();
  read_host();
  read_launchers_rank();
}

// Times count from the start of the session, unless the export has made them UTC already.
void ExportFile::read_clock() {
  bool is_utc = false;
  for (const std::string_view table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
    for (Rows rows = database.rows(table, {"name", "value"}); rows.next();) {
      if (rows.bytes(0) == "EXPORT_PARAM_TIME_NORMALIZE") is_utc = rows.bytes(1) == "true";
      if (rows.bytes(0) == "EXPORT_CONFIG_TIME_SHIFT") shift_ = parse_integer<Time>(rows.bytes(1)).value_or(0);
      if (rows.bytes(0) == "EXPORT_PRODUCT_VERSION")
        release_year = parse_integer<int>(rows.bytes(1).substr(0, 4)).value_or(0);
    }
  }
  Rows rows = database.rows("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"});
  const Cell start = rows.next() ? rows.numbers<1>()[0] : std::nullopt;
  has_start_time = start && is_valid_time(*start);
  if (has_start_time && !is_utc) zero_ = *start;
  file.session.cover(has_start_time ? *start : 0);
}

// A time that is UTC already does not need it.
Cell ExportFile::with_shift(Cell time) const {
  constexpr Time least_utc = 1'000'000'000'000'000'000;
  if (!time || *time >= least_utc || !is_valid_time(Int128{*time} + shift_)) return time;
  return *time + shift_;
}

void ExportFile::read_host() {
  for (Rows rows = database.rows("TARGET_INFO_SYSTEM_ENV", {"name", "value"}); rows.next();) {
    if (rows.bytes(0) == "Hostname") file.clock = rows.bytes(1);
  }
}

// This number is all that is taken from the job's environment.
void ExportFile::read_launchers_rank() {
  std::array<std::optional<Rank>, rank_variables.size()> ranks;
  for (Rows rows = database.rows("META_DATA_CAPTURE", {"name", "value"}); rows.next();) {
    if (!rows.bytes(0).ends_with(":ENVIRONMENT_VARIABLE")) continue;
    for (std::size_t at = 0; at < ranks.size(); ++at) {
      if (!ranks.at(at)) ranks.at(at) = rank_after(rank_variables.at(at), rows.bytes(1));
    }
  }
  for (const std::optional<Rank>& rank : ranks) {
    if (!file.launchers_rank) file.launchers_rank = rank;
  }
}

Process& ExportFile::process(Cell global_id) {
  const std::uint64_t key = unsigned_of(global_id) >> id_bits;
  const auto [found, is_new] = file.processes.try_emplace(key);
  if (is_new) found->second = {.pid = static_cast<std::int64_t>(key & id_mask), .host = file.clock};
  return found->second;
}

Thread ExportFile::add_thread(Cell global_tid) {
  Process& owner = process(global_tid);
  const auto tid = static_cast<std::int64_t>(unsigned_of(global_tid) & id_mask);
  return threads_[unsigned_of(global_tid)] = {&owner, owner.lane_of_thread(tid, trace.lanes)};
}

void ExportFile::note_damage(std::string_view table, const Rows& rows) const {
  trace.diagnostics.note(
      flaws::damaged_record,
      {number_, rows.position(), fmt::format("{}, row {} of {}", place().text, rows.position(), table)});
}

void ExportFile::finish() {
  feed.flush();
  std::map<std::int64_t, std::pair<Cell, Cell>> names;  // by thread: the highest priority, and its name
  for (Rows rows = database.rows("ThreadNames", {"globalTid", "priority", "nameId"}); rows.next();) {
    const auto [tid, priority, name] = rows.numbers<3>();
    if (tid && has_thread(tid) && priority >= names[*tid].first) names[*tid] = {priority, name};
  }
  for (const auto& [tid, best] : names) {
    const std::string_view name = database.string(best.second).value_or("");
    if (name.empty()) continue;
    const auto [owner, lane] = thread(tid);
    trace.lanes.edit(lane).name += fmt::format(" ({})", valid_utf8(name.substr(0, 256)));
    if (!owner->rank) owner->rank = rank_after("MPI Rank ", name);  // all that older versions tell of it
  }
}

}  // namespace ranksight::nsight
