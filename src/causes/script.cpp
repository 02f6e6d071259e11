#include "causes/script.hpp"

#include "base/far_arrays.hpp"
#include "base/memory_limit.hpp"

namespace ranksight {
namespace {

// Those of all lanes should fit the processor's cache, unless each visit to the graph may go to a disk.
std::size_t calls_in_a_script(const Graph& graph, std::uint64_t memory) {
  constexpr std::uint64_t cache_size = std::uint64_t{1} << 20U;
  std::uint64_t lanes = 1;
  std::uint64_t bytes = 0;
  for (const Node& node : graph.lanes) {
    lanes += node.calls.empty() ? 0 : 1;
    bytes += node.calls.size_bytes() + node.edges.size_bytes();
  }
  const std::uint64_t room = bytes < graph.memory / 4 ? std::min(cache_size, memory) : memory;
  return std::clamp<std::uint64_t>(room / lanes / (sizeof(Part) + sizeof(Cue)), 16, 512);
}

}  // namespace

ScriptWriter::ScriptWriter(const Scope& scope, const WaitStates& waits, const Cure& cure, std::uint64_t memory)
    : scope_(scope),
      waits_(waits),
      has_ideal_network_(cure.has_ideal_network),
      reliefs_(scope.graph.rank_count()),
      most_calls_(calls_in_a_script(scope.graph, memory)) {
  for (const Relief* relief : cure.reliefs) reliefs_[relief->rank()].push_back(relief);
}

// Returns the last of them, as recorded.
Ready ScriptWriter::add_cues(const SyncCall& call, std::span<const Edge> edges, std::uint32_t rank, const Window& times,
                             std::vector<Cue>& cues) const {
  const Graph& graph = scope_.graph;
  Ready last;
  const auto add_meeting = [&](std::uint32_t number) {
    const Meeting& meeting = waits_.meeting(number);
    if (meeting.contributors == 0 || meeting.last_ready > times.end) return;
    cues.push_back({{no_number, number}});
    last.cover({meeting.last_ready, graph.rank_of(meeting.last)});
  };
  for (const Edge& edge : edges) {
    if (edge.type == EdgeType::collective) add_meeting(graph[edge.cause].meeting);
    const std::uint32_t other = graph.rank_of(edge.cause);
    if (other == rank || !waits_.binds(edge, times)) continue;
    cues.push_back({edge.cause, waits_.ready_time(edge)});
    last.cover({cues.back().ready, other});
  }
  if (call.awaits) add_meeting(call.meeting);
  return last;
}

bool ScriptWriter::moves_at_once(const SyncCall& call, std::uint32_t rank, Time begin) const {
  return has_ideal_network_ && call.is_tied && scope_.judged.contains(begin) &&
         scope_.trace.functions[call.function].role.category != Category::io && scope_.is_recorded(rank, begin);
}

[[gnu::flatten]] void ScriptWriter::write_next(std::uint32_t lane, Script& script) {
  const Node& node = scope_.graph.lanes[lane];
  const RankClock clock = scope_.rank_clocks[node.rank];
  const bool takes_turns = scope_.graph.nodes_of(node.rank).size() > 1;
  script.first += static_cast<std::uint32_t>(script.parts.size());
  const std::size_t left = node.calls.size() - script.first;
  const std::size_t count = std::min(most_calls_, left);
  script.parts.resize(count);
  script.cues.clear();
  const auto calls = fetched<SyncCall>(node.calls.subspan(script.first, std::min(count + 1, left)), calls_);
  const auto first_edge = [&](std::size_t at) { return at < calls.size() ? calls[at].first_edge : node.edges.size(); };
  const auto edges = fetched<Edge>(node.edges.subspan(first_edge(0), first_edge(count) - first_edge(0)), edges_);
  for (std::size_t at = 0; at < count; ++at) {
    const SyncCall& call = calls[at];
    const std::span<const Edge> own =
        edges.subspan(call.first_edge - first_edge(0), first_edge(at + 1) - call.first_edge);
    const Window times{clock.place(call.begin), clock.place(call.end)};
    const Ready last = call.is_tied ? add_cues(call, own, node.rank, times, script.cues) : Ready{};
    const auto turn = takes_turns ? std::ranges::find(own, EdgeType::turn, &Edge::type) : own.end();
    script.parts[at] = {
        .begin = times.begin,
        .ready = call.ready == call.begin ? times.begin : clock.place(call.ready),
        .shift = 0,
        .wait = std::max(last.time, times.begin) - times.begin,
        .movable = moves_at_once(call, node.rank, times.begin) ? scope_.judged.clamp(times.end) - times.begin : 0,
        .turn = turn == own.end() ? CallRef{} : turn->cause,
        .function = call.function,
        .waits_for = last.rank,
        .meeting = call.contributes ? call.meeting : no_number,
        .cues_end = static_cast<std::uint32_t>(script.cues.size())};
  }
  for (const Relief* relief : reliefs_[node.rank]) {
    const std::span<const Time> all = relief->before_calls(lane);
    if (all.empty()) continue;
    for (auto part = script.parts.begin(); const Time amount : fetched(all.subspan(script.first, count), amounts_))
      part++->shift -= amount;
  }
  note_jump();
}

}  // namespace ranksight
