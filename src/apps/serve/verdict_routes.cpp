#include <fmt/format.h>

#include <map>

#include "apps/serve/routes.hpp"
#include "apps/serve/sorted_table.hpp"
#include "inspect/nesting.hpp"
#include "model/recorded.hpp"
#include "views/info.hpp"
#include "views/verdict.hpp"
#include "views/words/causes.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_stuck_ranks = 200;

// From a little before the first of the calls that the ranks are stuck in.
Window last_calls(const ServedRun& run) {
  const LaneTable& lanes = run.index.trace().lanes;
  const Time span = run.clocks.span();
  Time first = span;
  for (std::size_t rank = 0; rank < std::min(lanes.ranks().size(), most_stuck_ranks); ++rank) {
    for (const LaneId lane : lanes.lanes_at(rank)) {
      const std::vector<OpenCall> calls =
          calls_at(run.index, run.clocks, lane, run.clocks.of(lane).place(lanes[lane].extent.last) - 1);
      if (!calls.empty()) first = std::min(first, calls.back().begin.value_or(first));
    }
  }
  return {std::max<Time>(0, first - std::max((span - first) / 4, span / 1000) - 1), std::max<Time>(span, 1)};
}

void write_stuck_ranks(const Trace& trace, JsonWriter& json) {
  std::vector<std::pair<Rank, Rank>> waits;
  for (const Standstill& where : trace.recorded ? trace.recorded->standstills : std::span<const Standstill>()) {
    for (const Rank rank : where.ranks) {
      for (const Rank awaited : std::span(where.awaited).first(std::min<std::size_t>(where.awaited.size(), 4))) {
        if (waits.size() < most_stuck_ranks) waits.emplace_back(rank, awaited);
      }
    }
  }
  json.table("stuck", table_of(waits, Top::all, [](Fields& fields, const std::pair<Rank, Rank>& wait) {
               fields.field("rank", wait.first);
               fields.field("awaited", wait.second);
             }));
}

void describe_evidence(Fields& fields, const Wording& finding, const ServedRun& run) {
  const std::optional<Window> window =
      finding.kind == "unfinished" && run.index.trace().has_times() ? last_calls(run) : finding.focus.window;
  const std::optional<FunctionId> function = run.index.trace().functions.find(finding.focus.function.value_or(""));
  fields.field("sentences", finding.sentences);
  fields.field("listed", finding.listed);
  fields.field("accuses", finding.accuses);
  fields.field("command", finding.command);
  fields.field("from_ns", known_if(window.has_value(), window.value_or(Window{}).begin));
  fields.field("until_ns", known_if(window.has_value(), window.value_or(Window{}).end));
  fields.field("ranks", finding.shown_ranks);
  fields.field("is_function", function.value_or(FunctionId::idle) != FunctionId::idle);
}

void write_causes(const Judgement& judgement, JsonWriter& json) {
  const Ledger& ledger = judgement.report.verdict.ledger;
  const std::vector<Cause> shown = ledger.judged() > 0 ? causes_to_show(ledger) : std::vector<Cause>();
  json.field("workers", fmt::format("{}. {}", workers_text(ledger), set_aside_sentence(ledger)));
  json.field("bin_ns", judgement.losses.bin);
  json.table("causes", table_of(shown, Top::all, [&](Fields& fields, Cause cause) {
               fields.field("cause", name_of(cause));
               fields.field("label", label_of(cause));
               fields.field("share", ledger.share_of(cause));
             }));
  const std::vector<Cause> all(all_causes.begin(), all_causes.end());
  json.table("over_time", table_of(all, Top::all, [&](Fields& fields, Cause cause) {
               std::vector<double> shares;
               shares.reserve(judgement.losses.over_time.size());
               for (const auto& bin : judgement.losses.over_time)
                 shares.push_back(std::round(1000 * bin.at(raw(cause))) / 1000);
               fields.field("cause", name_of(cause));
               fields.field("label", label_of(cause));
               fields.field("shares", shares);
             }));
}

struct RankGroup {
  std::string name{};
  std::vector<Rank> ranks{};
  std::array<Int128, cause_count> times{};
};

std::vector<RankGroup> groups_in(const Query& query) {
  const LaneTable& lanes = query.run.index.trace().lanes;
  const Losses& losses = query.judgement->losses;
  const std::string order = query.text("order");
  std::map<std::string, RankGroup> by_name;
  for (const Rank rank : losses.by_rank.empty() ? std::vector<Rank>() : query.selection().ranks(lanes)) {
    const std::size_t at = lanes.position_of(rank);
    std::string name =
        order == "likeness" ? fmt::format("Group {}", losses.groups[at] + 1) : fmt::format("Rank {}", rank);
    if (order == "host") name = lanes[lanes.lanes_at(at).front()].host;
    RankGroup& group = by_name.try_emplace(name, RankGroup{name.empty() ? "(no known host)" : name}).first->second;
    group.ranks.push_back(rank);
    std::ranges::transform(group.times, losses.by_rank[at], group.times.begin(), std::plus<>());
  }
  std::vector<RankGroup> groups;
  groups.reserve(by_name.size());
  for (auto& [name, group] : by_name) groups.push_back(std::move(group));
  std::ranges::sort(groups, {}, [](const RankGroup& group) { return group.ranks.front(); });
  return groups;
}

}  // namespace

Response run_route(const Query& query) {
  const ServedRun& run = query.run;
  return json_response([&](JsonWriter& json) {
    const Trace& trace = run.index.trace();
    describe_run(json, run.census, trace);
    json.field("inputs", run.engine.request().inputs);
    json.field("summary", run_summary(run.census, trace));
    json.field("lanes", trace.lanes.shown().size());
    json.field("has_timeline", trace.has_times() && !trace.lanes.shown().empty());
    std::uint32_t depth = 0;
    for (std::uint32_t id = 0; id < trace.contexts.size(); ++id)
      depth = std::max(depth, trace.contexts[ContextId{id}].depth);
    json.field("depth", depth);
    json.field("is_sampled", trace.timeline == Timeline::sampled);
    json.field("first_from_ns", run.first_window.begin);
    json.field("first_until_ns", run.first_window.end);
    json.field("first_ranks", run.first_ranks);
    json.table("warnings",
               table_of(run.warnings, 100, [](Fields& fields, const Warning& one) { fields.field("text", one.text); }));
  });
}

Response verdict_route(const Query& query) {
  const Report& report = query.judgement->report;
  const Story story = story_of(report);
  return json_response([&](JsonWriter& json) {
    write_verdict(report, 10, json);
    json.field("is_all_clear", story.is_all_clear);
    json.table("evidence", table_of(story.findings, Top::all, [&](Fields& fields, const Wording& finding) {
                 describe_evidence(fields, finding, query.run);
               }));
    write_causes(*query.judgement, json);
    write_stuck_ranks(query.run.index.trace(), json);
  });
}

Response ranks_route(const Query& query) {
  const std::vector<RankGroup> groups = groups_in(query);
  const auto describe = [](Fields& fields, const RankGroup& group) {
    std::vector<std::int64_t> means;
    Int128 lost = 0;
    for (const Cause cause : all_causes) {
      means.push_back(static_cast<Time>(group.times.at(raw(cause)) / std::max<std::size_t>(group.ranks.size(), 1)));
      lost += is_loss(cause) ? means.back() : 0;
    }
    fields.field("name", group.name);
    fields.field("ranks", rank_list_text(group.ranks));
    fields.field("size", group.ranks.size());
    fields.field("useful_ns", means.front());
    fields.field("lost_ns", lost);
    fields.field("causes_ns", means);
  };
  return json_response(
      [&](JsonWriter& json) { write_sorted("rows", table_of(groups, Top::all, describe), query, json); });
}

}  // namespace ranksight
