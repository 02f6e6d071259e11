#include "read/hpctoolkit/version4.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "base/error.hpp"
#include "model/limits.hpp"
#include "read/hpctoolkit/db_file.hpp"
#include "read/hpctoolkit/lines.hpp"
#include "read/hpctoolkit/meta_tree.hpp"

namespace ranksight::hpctoolkit {
namespace {

// Tells whose each line is, by the id tuple of its profile.
class Owners {
 public:
  Owners(const DbFile& meta, const DbFile& profiles) : file_(profiles) {
    try {
      const std::uint64_t section = meta.section(1);
      for (std::uint64_t kind = 0; kind < meta.field<std::uint8_t>(section, 8); ++kind) {
        kinds_.push_back(meta.text(meta.field(meta.field(section, 0), 8 * kind), name_limit.most));
      }
    } catch (const Malformed& malformed) {
      meta.refuse(malformed.what());
    }
    try {
      profiles_ = file_.array<std::uint32_t>(file_.section(0), 40);
    } catch (const Malformed& malformed) {
      file_.refuse(malformed.what());
    }
  }

  // Adds the line of a profile. Its rank is unknown if the tuple is damaged.
  Line& add_line(std::uint32_t profile) {
    Line& line = lines_.emplace_back(Line{{no_rank}});
    try {
      line.lane = lane_of(profile);
      if (line.lane.rank == no_rank) without_rank_[line.lane.host].push_back(lines_.size() - 1);
    } catch (const Malformed&) {
      line.lane.name = fmt::format("profile {}", profile);
    }
    return line;
  }

  // Without MPI, the lines of a host are taken as one process.
  std::vector<Line> take_lines() {
    Rank rank = no_rank;
    for (const Line& line : lines_) rank = std::max(rank, line.lane.rank);
    for (const auto& [host, indexes] : without_rank_) {
      if (rank < std::numeric_limits<Rank>::max()) ++rank;
      for (const std::size_t index : indexes) lines_[index].lane.rank = rank;
    }
    return std::move(lines_);
  }

 private:
  static constexpr std::uint64_t longest_tuple = 32;

  Lane lane_of(std::uint32_t profile) const {
    if (profile >= profiles_.count) throw Malformed("there is no such profile");
    const std::uint64_t tuple = file_.field(profiles_[profile], 32);
    const std::uint64_t count = file_.field<std::uint16_t>(tuple, 0);
    if (tuple == 0 || count > longest_tuple) throw Malformed("this is no tuple");
    Lane lane{no_rank};
    for (std::uint64_t index = 0; index < count; ++index) apply(tuple + 8 + 16 * index, lane);
    return lane;
  }

  void apply(std::uint64_t id, Lane& lane) const {
    const std::size_t number = file_.field<std::uint8_t>(id, 0);
    if (number >= kinds_.size()) throw Malformed("there is no such kind");
    const std::string_view kind = kinds_[number];
    const auto logical = file_.field<std::uint32_t>(id, 4);
    const auto name_part = [&](std::string_view word) {
      lane.name += fmt::format("{}{} {}", lane.name.empty() ? "" : " ", word, logical);
    };
    if (kind == "NODE") {
      const bool is_physical = (file_.field<std::uint16_t>(id, 2) & 1U) != 0;
      lane.host = is_physical ? fmt::format("{:08x}", file_.field(id, 8)) : fmt::format("node{}", logical);
    } else if (kind == "RANK") {
      lane.rank = static_cast<Rank>(logical);
      if (lane.rank < 0) throw Malformed("a rank is out of range");
    } else if (kind == "THREAD") {
      lane.thread = logical;
      name_part("thread");
    } else if (kind == "GPUSTREAM") {
      lane.thread = logical;
      name_part("stream");
    } else if (kind == "GPUCONTEXT") {
      name_part("context");
    } else if (kind == "GPUDEVICE") {
      name_part("device");
    }
    if (kind.starts_with("GPU")) lane.kind = LaneKind::gpu;
  }

  const DbFile& file_;
  std::vector<std::string_view> kinds_;
  DbArray profiles_;
  std::vector<Line> lines_;
  std::map<std::string, std::vector<std::size_t>> without_rank_;  // by host
};

// What the file holds of the line with this header.
Records records_of(const DbFile& traces, std::uint64_t header, Diagnostics& diagnostics) {
  Records records{traces.field(header, 8), traces.field(header, 16)};
  if (records.begin == records.end) return records;
  const std::uint64_t size = traces.is_cut() ? traces.size() : traces.size() - 8;
  const bool begins_soundly = records.begin >= 32 && records.begin < std::min(records.end, size);
  if (!begins_soundly || records.end > size) diagnostics.note(damaged_line, {.text = traces.name()});
  records.end = std::min(records.end, size);
  return begins_soundly ? records : Records{};
}

const Input& required(const Database& database, Part part, std::string_view name) {
  if (const Input* const input = database.find(part)) return *input;
  throw Error(
      fmt::format("{}: this HPCToolkit database has no sound {}. Keep meta.db, profile.db and trace.db in one folder.",
                  database.name(), name));
}

}  // namespace

void read_version4(const Database& database, Reading& reading) {
  const DbFile meta(required(database, Part::meta, "meta.db"), "_meta.db", reading);
  if (!database.find(Part::trace)) refuse_untraced(meta.name(), "sound trace.db");
  const DbFile traces(*database.find(Part::trace), "trace.db", reading);
  const DbFile profiles(required(database, Part::profile, "profile.db"), "_prof.db", reading);

  Diagnostics& diagnostics = reading.trace.diagnostics;
  CallPaths paths(reading.trace);
  read_meta_tree(meta, paths, diagnostics);
  paths.seal();

  Owners owners(meta, profiles);
  Timer timer;
  try {
    const std::uint64_t section = traces.section(0);
    const DbArray headers = traces.array<std::uint32_t>(section, 24);
    lane_limit.check(headers.count);
    timer = {.first = traces.field(section, 16), .last = traces.field(section, 24)};
    for (std::uint64_t index = 0; index < headers.count; ++index) {
      Line& line = owners.add_line(traces.field<std::uint32_t>(headers[index], 0));
      line.records = records_of(traces, headers[index], diagnostics);
    }
  } catch (const Malformed& malformed) {
    traces.refuse(malformed.what());
  }
  LineWriter(paths, timer, reading).write_all(owners.take_lines(), traces.file());
}

}  // namespace ranksight::hpctoolkit
