#include "read/gasnet/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "base/error.hpp"
#include "base/input.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "read/rank_roll.hpp"

namespace ranksight::gasnet {
namespace {

// The nodes of a job write their headers together, and clocks of one cluster are closer than this.
constexpr std::int64_t most_seconds_between_starts = 300;

[[noreturn]] void refuse_two_runs(const RunSign& one, const RunSign& other, const std::string& why) {
  if (one.file == other.file)
    throw Error(fmt::format("{}: it holds more than one run: {}. Give each run its own files.", one.file, why));
  throw Error(fmt::format("{} and {} are not of one run: {}. Name the files of one run.", one.file, other.file, why));
}

// A process writes its header into its trace and its statistics, and a magic line for each thread.
void refuse_repeated_nodes(std::span<const RunSign> signs) {
  std::map<std::pair<RunSign::Kind, Rank>, const RunSign*> known;
  for (const RunSign& sign : signs) {
    const RunSign*& first = known.try_emplace({sign.kind, sign.node}, &sign).first->second;
    if (first->process != sign.process || (first->file != sign.file && first->has_events && sign.has_events))
      refuse_two_runs(*first, sign, fmt::format("node {} is there twice", sign.node));
    if (sign.has_events) first = &sign;
  }
}

// Each sign is held against the first that tells the same thing.
void refuse_disagreement(std::span<const RunSign> signs) {
  const auto named = std::ranges::find_if(signs, [](const RunSign& sign) { return !sign.job.empty(); });
  const auto sized = std::ranges::find_if(signs, [](const RunSign& sign) { return sign.nodes > 0; });
  const auto dated = std::ranges::find_if(signs, [](const RunSign& sign) { return sign.second != 0; });
  for (const RunSign& sign : signs) {
    if (!sign.job.empty() && sign.job != named->job)
      refuse_two_runs(*named, sign, fmt::format("the jobs are {} and {}", named->job, sign.job));
    if (sign.nodes > 0 && sign.nodes != sized->nodes)
      refuse_two_runs(*sized, sign, fmt::format("the jobs have {} and {} nodes", sized->nodes, sign.nodes));
    if (const std::int64_t apart = sign.second == 0 ? 0 : std::abs(sign.second - dated->second);
        apart > most_seconds_between_starts) {
      refuse_two_runs(*dated, sign, fmt::format("nodes start {} apart", duration_text(Int128{apart} * 1'000'000'000)));
    }
  }
}

// GASNet puts the node's number in place of a %, which is mostly the last number in the name.
std::optional<Rank> node_in_name(std::string_view path) {
  constexpr std::string_view digits = "0123456789";
  std::string_view name = file_name(without_compression_suffix(path));
  name = name.substr(0, name.find_last_of(digits) + 1);
  return parse_integer<Rank>(name.substr(name.find_last_not_of(digits) + 1));
}

}  // namespace

std::int64_t second_of_date(std::string_view text) {
  std::tm date{};
  return ::strptime(std::string(text).c_str(), "%a %b %d %H:%M:%S %Y", &date) ? ::timegm(&date) : 0;
}

void check_run(std::span<const RunSign> signs, std::span<const std::string> lost_files, Trace& trace) {
  refuse_disagreement(signs);
  refuse_repeated_nodes(signs);
  RankRoll traced;
  RankRoll reported;
  // Nodes that were given one file overwrite each other's magic lines, and leave only scraps.
  const bool has_magic = std::ranges::find(signs, RunSign::Kind::job, &RunSign::kind) != signs.end();
  for (const Rank node : has_magic ? std::span<const Rank>() : trace.lanes.ranks()) traced.add_present(node);
  for (const RunSign& sign : signs) {
    RankRoll& roll = sign.kind == RunSign::Kind::heap ? reported : traced;
    if (!has_magic || sign.kind == RunSign::Kind::job || sign.kind == RunSign::Kind::heap) roll.add_present(sign.node);
    roll.declare(sign.nodes);
  }
  const bool has_trace = trace.timeline != Timeline::none;
  for (const std::string& path : lost_files) (has_trace ? traced : reported).add_lost(node_in_name(path));
  if (!traced.warn_of_missing(trace.diagnostics)) reported.warn_of_missing(trace.diagnostics, "allocation report");
}

}  // namespace ranksight::gasnet
