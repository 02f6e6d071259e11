#include "read/flight_recorder/flight_recorder.hpp"

#include <fmt/format.h>

#include <mutex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "model/limits.hpp"
#include "read/chrome/file_names.hpp"
#include "read/flaws.hpp"
#include "read/flight_recorder/job_logs.hpp"
#include "read/flight_recorder/pickle.hpp"
#include "read/flight_recorder/timeline.hpp"
#include "read/rank_roll.hpp"

namespace ranksight::flight_recorder {
namespace {

constexpr Flaw unusable_dump{"unusable_dump", "dump", "passed over, since only a whole one tells where its rank is"};
constexpr Flaw unknown_rank{"unknown_rank", "", "the file's name has no number, so it is taken for the dump of rank 0"};
constexpr Flaw no_durations{"no_durations", "",
                            "the dumps do not tell how long calls took, so finished calls have no length; "
                            "TORCH_NCCL_ENABLE_TIMING=1 has those of NCCL timed"};

bool is_dump(const Input& input) {
  const std::string_view head = input.head();
  const bool is_json = trimmed(head).starts_with('{');
  if (!is_json && !is_pickle(head)) return false;
  const auto has = [&](std::string_view key) { return contains(head, is_json ? fmt::format("\"{}\"", key) : key); };
  if (has("entries") && has("profiling_name")) return true;
  // PyTorch's profiler writes a "pg_config" too.
  return has("pg_config") && has("version") && !has("distributedInfo") && !has("traceEvents");
}

// PyTorch puts the rank behind a prefix that the user chooses.
std::optional<Rank> rank_of_dump(std::string_view path) {
  if (const std::optional<Rank> named = chrome::rank_in_name(path)) return named;
  std::string_view name = file_name(without_compression_suffix(path));
  name = name.substr(0, name.find_last_of("0123456789") + 1);
  if (name.empty()) return chrome::rank_in_name(path.substr(0, path.rfind('/')));
  return parse_integer<Rank>(name.substr(name.find_last_not_of("0123456789") + 1));
}

std::string owner_of_dump(const Input& input) {
  const std::optional<Rank> rank = rank_of_dump(input.path());
  return rank ? std::to_string(*rank) : "";
}

struct RankFile {
  const Input* input = nullptr;
  RankLog log{};
  std::optional<RankTimeline> timeline{};  // unless the dump is unusable
  std::string fault{};
};

struct Scratch {
  std::string buffer;
  DumpParser parser;
};

class DumpReader {
 public:
  DumpReader(std::span<const Input> inputs, Reading& reading)
      : reading_(reading), catalogue_(reading.trace), sorter_(reading), files_(inputs.size()) {
    std::map<Rank, const Input*> by_rank;
    for (const Input& input : inputs) {
      const auto [other, is_new] = by_rank.emplace(rank_of(input, inputs.size()), &input);
      if (is_new) continue;
      throw Error(fmt::format("{} and {} are both dumps of rank {}. Name one dump of each rank.", other->second->name(),
                              input.name(), other->first));
    }
    for (auto file = files_.begin(); const auto& [rank, input] : by_rank) {
      file->input = input;
      (file++)->log.rank = rank;
    }
  }

  void read() {
    parallel_for(files_.size(), [&](std::size_t index) { read_file(files_[index]); });
    std::vector<const RankLog*> logs;
    Time end = 0;
    for (const RankFile& file : files_) {
      if (!file.timeline) continue;
      logs.push_back(&file.log);
      end = std::max(end, file.log.times.last);
    }
    if (logs.empty()) {
      throw Error(fmt::format("{}: this flight recorder dump cannot be read: {}. Check that the copy is whole.",
                              files_.front().input->name(), files_.front().fault));
    }
    check_one_run();
    const auto recorded = std::make_shared<Recorded>();
    recorded->standstills = find_standstills({catalogue_, logs, note_flaws()});
    reading_.trace.recorded = recorded;
    for (RankFile& file : files_) {
      if (file.timeline) file.timeline->add_open(end);
    }
    sorter_.write_lanes();
  }

 private:
  Rank rank_of(const Input& input, std::size_t inputs) const {
    const std::optional<Rank> rank = rank_of_dump(input.path());
    if (rank && static_cast<std::size_t>(*rank) < lane_limit.most) return *rank;
    if (rank || inputs > 1) refuse_name(input);
    reading_.trace.diagnostics.note(unknown_rank);
    return 0;
  }

  [[noreturn]] static void refuse_name(const Input& input) {
    throw Error(fmt::format(
        "{}: only its name can tell which rank a flight recorder dump is of. End the name in that rank, as in rank_3.",
        input.name()));
  }

  // Leaves the parser's padding in `buffer`.
  std::string_view load(const Input& input, std::string& buffer) const {
    const auto make_room = [&](std::size_t size) {
      if (size > reading_.workspace.memory / 4) throw std::length_error("dump");
      buffer.resize(std::max(buffer.size(), size + DumpParser::padding));
      return std::span(buffer).first(size);
    };
    if (input.is_plain()) {
      const std::span<char> room = make_room(input.stored_size());
      return {room.data(), File::open(input.path()).read_at(0, room)};
    }
    const std::shared_ptr<ByteStream> stream = input.stream();
    std::size_t size = 0;
    for (std::size_t room = 0; size == room;) {
      room = std::max(2 * room, Input::head_size);
      size += stream->read(make_room(room).subspan(size));
    }
    input.report_damage(*stream, reading_.trace.diagnostics);
    return {buffer.data(), size};
  }

  // A dump is parsed whole, so large ones take turns.
  void read_file(RankFile& file) {
    const std::uint64_t memory_per_stored_byte = file.input->is_plain() ? 24 : 512;
    const std::uint64_t memory = reading_.workspace.memory / 2;
    std::optional<Scratch> own;
    std::unique_lock turn(large_dump_, std::defer_lock);
    if (file.input->stored_size() * memory_per_stored_byte * worker_count() > memory) turn.lock();
    Scratch& scratch = turn ? own.emplace() : scratch_.local();
    try {
      const Dump& dump = scratch.parser.parse(load(*file.input, scratch.buffer), memory);
      const std::vector<Posted> all = digest(dump, catalogue_, file.log);
      check_membership(file);
      file.timeline.emplace(catalogue_, file.log, reading_, sorter_).add_ended(all);
    } catch (const PickledCode& code) {
      throw Error(fmt::format("{}: {}, which no flight recorder dump does. Nothing was run. Do not load it in Python.",
                              file.input->name(), code.what()));
    } catch (const Malformed& fault) {
      file.fault = fault.what();
    } catch (const std::length_error&) {
      throw Error(fmt::format("{}: a flight recorder dump is read whole, and this one does not fit. Raise --memory.",
                              file.input->name()));
    }
    reading_.progress.advance(file.input->stored_size());
  }

  void check_membership(const RankFile& file) const {
    if (!rank_of_dump(file.input->path())) return;
    for (const GroupLog& group : file.log.groups) {
      const std::vector<Rank>& members = catalogue_[group.id].members;
      if (!members.empty() && std::ranges::find(members, file.log.rank) == members.end()) refuse_name(*file.input);
    }
  }

  // A rank that writes no dump leaves that of an earlier run in place.
  void check_one_run() const {
    constexpr Time usual_timeout = Time{30} * 60 * 1'000'000'000;
    const auto finished_from = [](const RankFile& file) {
      return file.log.finished_times.empty() ? 0 : file.log.finished_times.first;
    };
    const RankFile& latest = *std::ranges::max_element(files_, {}, finished_from);
    for (const RankFile& file : files_) {
      if (file.log.times.empty()) continue;
      const Time gap = finished_from(latest) - file.log.times.last;
      if (gap <= std::max(file.log.timeout, usual_timeout)) continue;
      throw Error(fmt::format("{} ends {} before {} begins, so it is of an earlier run. Name the dumps of one run.",
                              file.input->name(), duration_text(gap), latest.input->name()));
    }
  }

  // Gives the size of the job.
  Rank note_flaws() const {
    Diagnostics& diagnostics = reading_.trace.diagnostics;
    RankRoll roll;
    Rank listed = 0;
    Rank size = files_.back().log.rank + 1;
    for (const std::string& path : reading_.lost_files) {
      const std::optional<Rank> rank = rank_of_dump(path);
      if (!rank || static_cast<std::size_t>(*rank) >= lane_limit.most) continue;
      roll.add_lost(rank);
      size = std::max(size, *rank + 1);
    }
    for (const RankFile& file : files_) {
      const auto part = static_cast<std::uint64_t>(file.log.rank);
      if (!file.timeline) {
        diagnostics.note(unusable_dump, {part, 0, fmt::format("{}: {}", file.input->name(), file.fault)});
        roll.add_lost(file.log.rank);
        continue;
      }
      roll.add_present(file.log.rank);
      listed = std::max(listed, file.log.job_size);
      if (file.log.damaged > 0)
        diagnostics.note(flaws::damaged_record, {part, 0, file.input->name()}, file.log.damaged);
    }
    if (listed >= size) roll.declare(listed);
    roll.warn_of_missing(diagnostics, "dump");
    const auto is_timed = [](const RankFile& file) { return file.timeline && file.timeline->has_durations(); };
    const auto has_ended = [](const RankFile& file) { return !file.log.finished_times.empty(); };
    if (std::ranges::none_of(files_, is_timed) && std::ranges::any_of(files_, has_ended))
      diagnostics.note(no_durations);
    return std::max(size, listed);
  }

  Reading& reading_;
  Catalogue catalogue_;
  LaneSorter sorter_;
  std::vector<RankFile> files_;  // by rank
  PerWorker<Scratch> scratch_;
  std::mutex large_dump_;
};

void read_dumps(std::span<const Input> inputs, Reading& reading) { DumpReader(inputs, reading).read(); }

}  // namespace

const Format format{.name = dump_format, .recognises = is_dump, .read = read_dumps, .owner_in_name = owner_of_dump};

}  // namespace ranksight::flight_recorder
