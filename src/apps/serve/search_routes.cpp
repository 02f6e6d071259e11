#include "apps/serve/routes.hpp"
#include "base/text.hpp"
#include "inspect/links.hpp"
#include "inspect/search.hpp"

namespace ranksight {
namespace {

std::vector<LaneId> lanes_in(const Query& query) { return query.selection().lanes(query.run.index.outline().lanes); }

SearchScope search_in(const Query& query, std::span<const LaneId> lanes) {
  SearchScope scope{query.run.index, query.run.clocks, lanes, query.functions(), query.window()};
  if (const std::string path = query.text("path"); !path.empty()) {
    for (const std::string_view name : split(path, '\n')) scope.path.emplace_back(name);
  }
  scope.shortest = static_cast<std::uint64_t>(query.number("shortest", 0, time_limit, 0));
  if (!query.text("longest").empty())
    scope.longest = static_cast<std::uint64_t>(query.number("longest", 0, time_limit));
  return scope;
}

Hit place_in(const Query& query) {
  return {query.time("at", 0), query.number("lane", -1, no_number, -1),
          static_cast<std::uint32_t>(query.number("depth", 0, no_number, 0))};
}

}  // namespace

Response names_route(const Query& query) {
  constexpr std::size_t most_names = 20;
  std::vector<std::string> names;
  for (const FunctionId function : query.functions()) names.push_back(query.run.index.trace().functions[function].name);
  std::ranges::stable_sort(names, {}, &std::string::size);
  names.resize(std::min(names.size(), most_names));
  return json_response([&](JsonWriter& json) { json.field("names", names); });
}

Response lengths_route(const Query& query) {
  const std::vector<LaneId> lanes = lanes_in(query);
  const Lengths lengths = lengths_of(search_in(query, lanes));
  std::vector<std::size_t> used;
  for (std::size_t bin = 0; bin < lengths.counts.size(); ++bin) {
    if (lengths.counts.at(bin) > 0 || (!used.empty() && Lengths::start_of(bin) <= lengths.all.max)) used.push_back(bin);
    if (Lengths::start_of(bin) > lengths.all.max) break;
  }
  return json_response([&](JsonWriter& json) {
    json.field("count", lengths.all.count);
    json.field("total_ns", lengths.all.total);
    json.field("min_ns", known_if(lengths.all.count > 0, lengths.all.min));
    json.field("max_ns", known_if(lengths.all.count > 0, lengths.all.max));
    json.table("bins", table_of(used, Top::all, [&](Fields& fields, std::size_t bin) {
                 fields.field("from_ns", Lengths::start_of(bin));
                 fields.field("until_ns", Lengths::start_of(bin + 1));
                 fields.field("count", lengths.counts.at(bin));
               }));
  });
}

Response next_route(const Query& query) {
  const std::vector<LaneId> lanes = lanes_in(query);
  const std::optional<Hit> found =
      neighbouring_hit(search_in(query, lanes), place_in(query), query.number("back", 0, 1, 0) == 0);
  return json_response([&](JsonWriter& json) {
    json.field("found", found.has_value());
    if (!found) return;
    json.field("lane", found->lane);
    json.field("place", std::ranges::lower_bound(lanes, static_cast<LaneId>(found->lane)) - lanes.begin());
    json.field("depth", found->depth);
    json.field("begin_ns", found->begin);
    json.field("end_ns", found->end);
  });
}

Response hits_route(const Query& query) {
  const std::vector<LaneId> lanes = lanes_in(query);
  const HitCount count = count_hits(search_in(query, lanes), place_in(query));
  return json_response([&](JsonWriter& json) {
    json.field("count", count.all);
    json.field("number", count.until_place);
  });
}

Response transfer_route(const Query& query) {
  const LaneTable& table = query.run.index.trace().lanes;
  const std::string operation = query.text("operation");
  const std::int64_t site = query.number("site", 0, no_number, 0);
  const std::int64_t context = query.number("context", 0, no_number, 0);
  const Selection senders(query.text("senders"), "");
  const Selection receivers(query.text("receivers"), "");
  const auto is_wanted = [&](const Transfer& row) {
    if (row.internal) return false;
    if (!operation.empty())
      return name_of(row.operation) == operation && raw(row.site) == site && (site > 0 || raw(row.context) == context);
    const Rank own = table[row.lane].rank;
    const bool is_get = row.operation == Operation::get;
    return (is_get || row.operation == Operation::send || row.operation == Operation::put) && row.peer != no_rank &&
           senders.includes(is_get ? row.peer : own, "") && receivers.includes(is_get ? own : row.peer, "");
  };
  const std::optional<Transfer> found =
      first_transfer(query.run.index, query.run.clocks, lanes_in(query), query.window(), is_wanted);
  return json_response([&](JsonWriter& json) {
    json.field("found", found.has_value());
    if (!found) return;
    json.field("lane", table[found->lane].number);
    json.field("at_ns", found->time - (found->completes() && found->time > 0 ? 1 : 0));
  });
}

}  // namespace ranksight
