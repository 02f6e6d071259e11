#include "team/pooling.hpp"

namespace ranksight {
namespace {

// The tables of a trace by id, from 1.
struct Names {
  std::vector<std::tuple<std::string, std::uint64_t, std::string>> sites;
  std::vector<Function> functions;
  std::vector<std::pair<ContextId, FunctionId>> contexts;

  static auto members(auto& self) { return std::tie(self.sites, self.functions, self.contexts); }
};

std::string encoded_names(const Trace& trace) {
  Names names;
  for (std::uint32_t id = 1; id < trace.sites.size(); ++id) {
    const Site& site = trace.sites[SiteId{id}];
    names.sites.emplace_back(site.file, site.line, site.detail);
  }
  for (std::uint32_t id = 1; id < trace.functions.size(); ++id)
    names.functions.push_back(trace.functions[FunctionId{id}]);
  for (std::uint32_t id = 1; id < trace.contexts.size(); ++id)
    names.contexts.emplace_back(trace.contexts[ContextId{id}].parent, trace.contexts[ContextId{id}].function);
  return encoded(names);
}

// Returns the way from the sender's ids to those of `trace`.
IdMap learn_names(std::string_view bytes, Trace& trace) {
  Names names;
  decode(bytes, names);
  IdMap ids{{FunctionId::idle}, {ContextId::idle}, {SiteId::none}, {}};
  for (const auto& [file, line, detail] : names.sites) ids.sites.push_back(trace.sites.intern(file, line, detail));
  for (Function& theirs : names.functions) {
    const std::uint32_t known = trace.functions.size();
    const FunctionId id = ids.functions.emplace_back(trace.functions.intern(theirs.name));
    Function& ours = trace.functions.edit(id);
    theirs.defined_at = ids.of(theirs.defined_at);
    ours.gpu_work = std::max(ours.gpu_work, theirs.gpu_work);
    if (theirs.is_kernel() && ours.role.category == Category::compute) ours.role = theirs.role;
    if (raw(id) >= known) ours = std::move(theirs);
  }
  for (const auto& [parent, function] : names.contexts)
    ids.contexts.push_back(trace.contexts.child(ids.of(parent), ids.of(function)));
  return ids;
}

template <class Id>
std::vector<Id> inverted(const std::vector<Id>& map) {
  std::vector<Id> back(map.size());
  for (std::uint32_t id = 0; id < map.size(); ++id) back[raw(map[id])] = Id{id};
  return back;
}

}  // namespace

std::vector<std::uint32_t> pool_lanes(LaneTable& lanes, Team& team) {
  std::vector<std::uint32_t> shifts(team.size());
  if (team.is_alone()) return shifts;
  std::vector<std::vector<Lane>> by_reader(1);
  for (std::uint32_t id = 0; id < lanes.size(); ++id) {
    lanes.edit(LaneId{id}).reader = static_cast<std::uint32_t>(team.index());
    by_reader.front().push_back(lanes[LaneId{id}]);
  }
  team.join_all(by_reader);
  for (std::size_t reader = 0; reader < team.size(); ++reader) {
    if (reader == team.index()) continue;
    shifts[reader] = lanes.size();
    for (Lane& lane : by_reader[reader]) lanes.add(std::move(lane));
  }
  return shifts;
}

void pool_extents(LaneTable& lanes, Team& team) {
  std::vector<Extent> extents;
  for (const LaneId id : lanes.all()) extents.push_back(lanes[id].extent);
  team.merge_each(extents, [](Extent& ours, const Extent& theirs) { ours.cover(theirs); });
  for (const LaneId id : lanes.all()) lanes.edit(id).extent = extents[lanes[id].number];
}

IdMap pool_trace(Trace& trace, Team& team) {
  IdMap to_leader;
  if (team.is_alone()) return to_leader;
  const auto own_names = [&] { return encoded_names(trace); };
  team.send_up(own_names, [&](std::string_view bytes) { learn_names(bytes, trace); });
  team.send_down(own_names, [&](std::string_view bytes) {
    const IdMap from_leader = learn_names(bytes, trace);
    to_leader = {inverted(from_leader.functions), inverted(from_leader.contexts), inverted(from_leader.sites), {}};
  });

  std::vector<LaneId> leaders_lanes(trace.lanes.all().begin(), trace.lanes.all().end());
  team.broadcast(leaders_lanes);
  for (std::uint32_t id = 0; id < trace.lanes.size(); ++id)
    to_leader.lanes.push_back(leaders_lanes[trace.lanes[LaneId{id}].number]);
  pool_extents(trace.lanes, team);

  team.merge_up(trace.diagnostics, [](Diagnostics& ours, const Diagnostics& theirs) { ours.merge(theirs); });
  for (HeapReport& report : trace.heaps) {
    for (Allocations& objects : report.allocations) objects.site = to_leader.of(objects.site);
  }
  team.join_up(trace.heaps);
  if (!team.leads()) trace.heaps.clear();
  return to_leader;
}

}  // namespace ranksight
