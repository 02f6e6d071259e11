#include "apps/serve/query.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "model/limits.hpp"

namespace ranksight {

std::string Query::text(std::string_view name) const {
  const auto found = request_.query.find(name);
  return found == request_.query.end() ? "" : found->second;
}

std::int64_t Query::number(std::string_view name, std::int64_t least, std::int64_t most,
                           std::optional<std::int64_t> otherwise) const {
  if (text(name).empty() && otherwise) return *otherwise;
  const std::optional<std::int64_t> value = parse_integer<std::int64_t>(text(name));
  if (!value || *value < least || *value > most)
    throw UsageError(fmt::format("`{}` must be a whole number from {} to {}.", name, least, most));
  return *value;
}

Time Query::time(std::string_view name, std::optional<Time> otherwise) const {
  return number(name, -time_limit / 4, time_limit / 4, otherwise);
}

std::size_t Query::width() const { return static_cast<std::size_t>(number("width", 1, 8192, 1000)); }

LaneId Query::lane() const {
  const std::span<const LaneId> lanes = run.index.outline().lanes.shown();
  return lanes[static_cast<std::size_t>(number("lane", 0, std::ssize(lanes) - 1))];
}

std::vector<FunctionId> Query::functions(std::string_view exact) const {
  const FunctionTable& table = run.index.trace().functions;
  if (const std::optional<FunctionId> named = table.find(text(exact)); named && named != FunctionId::idle)
    return {*named};
  if (!text(exact).empty()) throw UsageError(fmt::format("`{}` is the name of no function.", exact));
  std::vector<FunctionId> found;
  const std::string part = lower_case(text("part"));
  for (std::uint32_t id = 1; !part.empty() && id < table.size(); ++id) {
    if (contains(lower_case(table[FunctionId{id}].name), part)) found.push_back(FunctionId{id});
  }
  return found;
}

Window Query::window() const {
  const Window asked{time("from", Window{}.begin), time("until", Window{}.end)};
  if (asked.begin >= asked.end) throw UsageError("`from` must be earlier than `until`.");
  return asked;
}

Window Query::visible_window() const {
  const Window asked{time("from", 0), time("until", std::clamp<Time>(run.clocks.span(), 1, time_limit / 4))};
  if (asked.begin >= asked.end) throw UsageError("`from` must be earlier than `until`.");
  return asked;
}

std::vector<LaneId> Query::ordered_lanes() const {
  const LaneTable& table = run.index.outline().lanes;
  std::vector<LaneId> lanes = Selection(text("ranks"), "").lanes(table);
  const std::string order = text("order");
  if (order == "host") {
    const auto host_of = [&](LaneId lane) -> const std::string& {
      return table[table.lanes_at(table.position_of(table[lane].rank)).front()].host;
    };
    std::ranges::stable_sort(lanes, natural_less, host_of);
  } else if (!order.empty() && order != "lost" && order != "likeness") {
    throw UsageError("`order` must be host, lost or likeness.");
  } else if (!order.empty() && judgement != nullptr && !judgement->losses.by_rank.empty()) {
    std::vector<std::pair<Time, LaneId>> keyed;
    keyed.reserve(lanes.size());
    for (const LaneId lane : lanes) {
      const std::size_t rank = table.position_of(table[lane].rank);
      keyed.emplace_back(order == "lost" ? -judgement->losses.lost_by(rank) : judgement->losses.groups[rank], lane);
    }
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, lanes.begin(), &std::pair<Time, LaneId>::second);
  }
  return lanes;
}

std::vector<LaneId> Query::visible_lanes() const {
  const std::vector<LaneId> all = ordered_lanes();
  const auto most = static_cast<std::int64_t>(lane_limit.most);
  const std::int64_t first = std::min<std::int64_t>(number("first", 0, most, 0), std::ssize(all));
  return {all.begin() + first,
          all.begin() + std::min<std::int64_t>(first + number("count", 1, most, most), std::ssize(all))};
}

std::string Query::visible_ranks() const {
  std::set<Rank> ranks;
  for (const LaneId lane : visible_lanes()) ranks.insert(run.index.outline().lanes[lane].rank);
  return rank_list_text(std::vector(ranks.begin(), ranks.end()));
}

Selection Query::selection() const {
  const std::string visible = text("count").empty() ? "" : visible_ranks();
  return {visible.empty() ? text("ranks") : visible, ""};
}

void describe_function(Fields& fields, FunctionId id, const ServedRun& run) {
  const Function& function = id == FunctionId::idle ? gap_function() : run.index.trace().functions[id];
  fields.field("name", function.name);
  fields.field("short", id == FunctionId::idle ? function.name : run.names[raw(id)]);
  fields.field("category", id == FunctionId::idle ? "gap" : name_of(function.role.category));
}

void describe_lane(Fields& fields, const Lane& lane) {
  fields.field("rank", lane.rank);
  fields.field("thread", lane.thread);
  fields.field("kind", name_of(lane.kind));
  fields.field("lane_name", lane.name);
  fields.field("host", lane.host);
}

Response json_response(const std::function<void(JsonWriter&)>& write) {
  Output output;
  JsonWriter json(output);
  write(json);
  json.finish();
  return {.body = output.take()};
}

}  // namespace ranksight
