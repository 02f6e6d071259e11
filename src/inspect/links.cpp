#include "inspect/links.hpp"

#include "inspect/nesting.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_links = 12;
constexpr std::size_t most_calls_searched = 20'000;  // on a peer's lane, for the receive of a send
constexpr std::size_t most_rows_of_a_call = 4096;

Link link_to(Link::Kind kind, const Scope& scope, std::uint32_t lane, Time time) {
  return {kind, scope.trace.lanes.all()[lane], time};
}

void add_receives(const Scope& scope, const WaitStates& waits, const CallRef& send, Rank peer,
                  std::vector<Link>& links) {
  const auto rank = static_cast<std::uint32_t>(scope.trace.lanes.position_of(peer));
  if (rank >= scope.graph.rank_count() || scope.rank_at(rank) != peer) return;
  const Time sent = scope.rank_clocks[rank].local(waits.times_of(send).begin);
  for (std::uint32_t lane = scope.graph.first_lane(rank); lane < scope.graph.first_lane(rank + 1); ++lane) {
    const std::span<const SyncCall> calls = scope.graph.lanes[lane].calls;
    const auto first =
        static_cast<std::uint32_t>(std::ranges::lower_bound(calls, sent, {}, &SyncCall::end) - calls.begin());
    for (CallRef ref{lane, first}; ref.call < std::min(calls.size(), first + most_calls_searched); ++ref.call) {
      const auto is_of_send = [&](const Edge& edge) { return edge.type == EdgeType::message && edge.cause == send; };
      if (std::ranges::none_of(scope.graph.edges_of(ref), is_of_send)) continue;
      const Window times = waits.times_of(ref);
      links.push_back(link_to(Link::Kind::receive, scope, lane, std::max(times.begin, times.end - 1)));
      return;
    }
  }
}

// The rows of a lane with one of some tags, nearest to a time first.
void add_tagged(const Index& index, const Clocks& clocks, LaneId lane, Time time, bool looks_ahead,
                std::span<const std::uint64_t> tags, std::vector<Link>& links) {
  constexpr std::size_t most_blocks = 400;
  const StoredLane stored = index.lane(lane);
  const Time local = clocks.of(lane).local(time);
  std::vector<RowBlock> blocks =
      stored.row_blocks<Transfer>(looks_ahead ? Window{local, time_limit} : Window{-time_limit, local + 1});
  if (!looks_ahead) std::ranges::reverse(blocks);
  std::vector<Transfer> rows;
  for (const RowBlock& block : std::span(blocks).first(std::min(blocks.size(), most_blocks))) {
    stored.read(block, rows);
    for (const Transfer& row : rows) {
      if (row.operation != (looks_ahead ? Operation::launched : Operation::launch) ||
          !std::ranges::binary_search(tags, row.tag))
        continue;
      links.push_back({looks_ahead ? Link::Kind::kernel : Link::Kind::launch, lane, clocks.of(lane).place(row.began)});
      if (!looks_ahead || links.size() >= most_links) return;
    }
  }
}

}  // namespace

std::vector<Link> message_links(const Scope& scope, const WaitStates& waits, LaneId lane, Time time) {
  const std::uint32_t number = scope.trace.lanes[lane].number;
  const std::span<const SyncCall> calls = scope.graph.lanes[number].calls;
  const Time local = scope.clocks.of(lane).local(time + 1) - 1;
  const auto after = std::ranges::upper_bound(calls, local, {}, &SyncCall::begin);
  if (after == calls.begin() || after[-1].end < local) return {};
  const CallRef ref{number, static_cast<std::uint32_t>(after - calls.begin() - 1)};
  std::vector<Link> links;
  if (const CallWait wait = waits.of(ref); wait.cause.exists() && wait.split.waiting() > 0) {
    links.push_back(link_to(Link::Kind::awaited, scope, wait.cause.lane, wait.cause_ready));
    links.back().waited = static_cast<Time>(wait.split.waiting());
  }
  for (const Edge& edge : scope.graph.edges_of(ref)) {
    if (edge.type == EdgeType::message && links.size() < most_links)
      links.push_back(link_to(Link::Kind::send, scope, edge.cause.lane, waits.ready_time(edge)));
  }
  const Window times = waits.times_of(ref);
  for (const Transfer& row : transfers_in(scope.index, scope.clocks, lane, {times.begin, times.end + 1}, most_links)) {
    if (row.operation == Operation::send && row.peer != no_rank) add_receives(scope, waits, ref, row.peer, links);
  }
  return links;
}

std::vector<Link> launch_links(const Index& index, const Clocks& clocks, LaneId lane, const Window& call) {
  const LaneTable& table = index.trace().lanes;
  const bool is_host = table[lane].kind != LaneKind::gpu;
  std::vector<std::uint64_t> tags;
  for (const Transfer& row :
       transfers_in(index, clocks, lane, is_host ? call : Window{call.begin, call.begin + 1}, most_rows_of_a_call)) {
    if (row.operation == (is_host ? Operation::launch : Operation::launched) && row.tag != 0) tags.push_back(row.tag);
  }
  std::ranges::sort(tags);
  std::vector<Link> links;
  for (const LaneId other : table.lanes_at(table.position_of(table[lane].rank))) {
    if (tags.empty() || (table[other].kind == LaneKind::gpu) != is_host) continue;
    add_tagged(index, clocks, other, is_host ? call.begin : call.end, is_host, tags, links);
  }
  std::ranges::stable_sort(links, {}, &Link::time);
  return links;
}

std::optional<Transfer> first_transfer(const Index& index, const Clocks& clocks, std::span<const LaneId> lanes,
                                       const Window& window, const std::function<bool(const Transfer&)>& test) {
  std::vector<std::optional<Transfer>> firsts(lanes.size());
  parallel_for(lanes.size(), [&](std::size_t at) {
    const StoredLane stored = index.lane(lanes[at]);
    const Window local = clocks.of(lanes[at]).local(window);
    std::vector<Transfer> rows;
    for (const RowBlock& block : stored.row_blocks<Transfer>(local)) {
      stored.read(block, rows);
      const auto found = std::ranges::find_if(rows, [&](Transfer row) {
        row.lane = lanes[at];
        return local.contains(row.time) && test(row);
      });
      if (found == rows.end()) continue;
      firsts[at] = *found;
      firsts[at]->lane = lanes[at];
      firsts[at]->time = clocks.of(lanes[at]).place(found->time);
      return;
    }
  });
  const auto first = std::ranges::min_element(firsts, {}, [](const auto& one) { return one ? one->time : time_limit; });
  return first == firsts.end() ? std::nullopt : *first;
}

}  // namespace ranksight
