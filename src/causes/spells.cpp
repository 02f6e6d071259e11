#include "causes/spells.hpp"

namespace ranksight {
namespace {

// A thread that is in its calls for more of its time only listens, and the rank goes on meanwhile.
constexpr double most_calling_share = 0.9;

bool only_listens(const Node& node) {
  Time calling = 0;
  for (const SyncCall& call : node.calls) calling += call.end - call.begin;
  return share(calling, node.calls.back().end - node.calls.front().begin) > most_calling_share;
}

// Apart and rising.
std::vector<Window> calls_that_hold_up(std::span<const Node> others) {
  std::vector<Window> calls;
  for (const Node& node : others) {
    const bool works = !node.calls.empty() && !only_listens(node);
    for (const SyncCall& call : node.calls) {
      if (call.is_tied && (works || call.collective != Collective::none)) calls.push_back({call.begin, call.end});
    }
  }
  std::ranges::sort(calls, {}, &Window::end);
  for (std::size_t at = 1; at < calls.size(); ++at) calls[at].begin = std::max(calls[at].begin, calls[at - 1].end);
  return calls;
}

}  // namespace

SpellWalk::SpellWalk(const Scope& scope, const WaitStates& waits, LaneId lane)
    : scope_(scope),
      waits_(waits),
      lane_(lane),
      number_(scope.trace.lanes[lane].number),
      node_(scope.graph.lanes[number_]),
      is_main_(number_ == scope.graph.first_lane(node_.rank)),
      holding_(is_main_ ? calls_that_hold_up(scope.graph.nodes_of(node_.rank).subspan(1)) : std::vector<Window>()),
      is_plain_(holding_.empty() && node_.flushes.empty()) {}

// A thread that another's call holds up shows it as one long stretch, which ends only after that call.
std::optional<Use> SpellWalk::interruption_from(Time begin, Time& end, Use own) {
  while (flush_ < node_.flushes.size() && node_.flushes[flush_].end <= begin) ++flush_;
  while (held_ < holding_.size() && holding_[held_].end <= begin) ++held_;
  const auto is_within = [&](const Window& window) {
    end = std::min(end, window.begin > begin ? window.begin : window.end);
    return window.begin <= begin;
  };
  const bool can_be_held = own == Use::work && held_ < holding_.size() && holding_[held_].end <= end;
  if (flush_ < node_.flushes.size() && is_within(node_.flushes[flush_])) return Use::flush;
  if (can_be_held && is_within(holding_[held_])) return Use::tied;
  return std::nullopt;
}

// It first waits for the others, and then reads or writes.
Use SpellWalk::use_of_collective_io(Time begin, Time& end) const {
  const Time waited = node_.calls[call_].begin + static_cast<Time>(waits_.of({number_, call_}).split.waiting());
  if (begin >= waited) return Use::io;
  end = std::min(end, waited);
  return Use::tied;
}

}  // namespace ranksight
