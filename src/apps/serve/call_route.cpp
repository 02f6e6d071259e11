#include "analysis/stacks.hpp"
#include "apps/serve/routes.hpp"
#include "inspect/links.hpp"
#include "inspect/nesting.hpp"
#include "views/frame_legend.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_transfers = 16;

Window times_of(const OpenCall& call, Time within) {
  return {call.begin.value_or(within), call.end.value_or(within + 1)};
}

// Those that have the call's own times, and for the innermost those of what lies within it.
std::vector<CallDetails> details_of(const OpenCall& call, bool is_innermost, const ServedRun& run, LaneId lane,
                                    Time time) {
  std::vector<CallDetails> details = stack_at(run.index, run.clocks, lane, time).details;
  const Window own = times_of(call, time);
  const auto is_of_another = [&](const CallDetails& one) {
    const Window placed{run.clocks.of(lane).place(one.call.begin), run.clocks.of(lane).place(one.call.end)};
    if (is_innermost) return placed.begin < own.begin || placed.end > own.end;
    return placed.begin != own.begin || placed.end != own.end;
  };
  std::erase_if(details, is_of_another);
  return details;
}

void describe_link(Fields& fields, const Link& link, const ServedRun& run) {
  constexpr auto kinds = std::to_array<std::string_view>({"awaited", "send", "receive", "launch", "kernel"});
  const Trace& trace = run.index.trace();
  const ContextId context = stack_at(run.index, run.clocks, link.lane, link.time).context;
  fields.field("kind", kinds.at(raw(link.kind)));
  fields.field("lane", trace.lanes[link.lane].number);
  fields.field("label", row_name({&link.lane, 1}, trace));
  fields.field("at_ns", link.time);
  fields.field("waited_ns", link.waited);
  fields.field("function", context == ContextId::idle ? "" : run.names[raw(trace.contexts[context].function)]);
}

}  // namespace

Response call_route(const Query& query) {
  const ServedRun& run = query.run;
  const Trace& trace = run.index.trace();
  const LaneId lane = query.lane();
  const Time time = query.time("at");
  const std::vector<OpenCall> calls = calls_at(run.index, run.clocks, lane, time);
  const auto asked = static_cast<std::size_t>(query.number("depth", 0, no_number, 0));
  const std::size_t depth = asked == 0 ? calls.size() : std::min(asked, calls.size());
  std::vector<Transfer> transfers;
  std::vector<CallDetails> details;
  std::vector<Link> links;
  if (depth > 0) {
    const OpenCall& call = calls[depth - 1];
    const Window times = times_of(call, time);
    transfers = transfers_in(run.index, run.clocks, lane, {times.begin, times.end + 1}, most_transfers);
    std::erase_if(transfers, [&](const Transfer& one) {
      return one.context != call.context || one.operation >= Operation::launch;
    });
    details = details_of(call, depth == calls.size(), run, lane, time);
  }
  if (depth > 0 && query.number("links", 0, 1, 0) == 1) {
    links = launch_links(run.index, run.clocks, lane, times_of(calls[depth - 1], time));
    if (const Judgement* const judgement = query.judgement;
        judgement != nullptr && judgement->waits && depth == calls.size())
      std::ranges::copy(message_links(*judgement->scope, *judgement->waits, lane, time), std::back_inserter(links));
  }
  const std::pair neighbours = neighbouring_calls(run.index, run.clocks, lane, time);
  return json_response([&](JsonWriter& json) {
    describe_lane(json, trace.lanes[lane]);
    json.field("depth", depth);
    json.field("previous_ns", neighbours.first);
    json.field("next_ns", neighbours.second);
    json.table("stack", table_of(calls, Top::all, [&](Fields& fields, const OpenCall& call) {
                 describe_function(fields, trace.contexts[call.context].function, run);
                 fields.field("begin_ns", call.begin);
                 fields.field("end_ns", call.end);
                 fields.field("estimated", trace.innermost(call.context).is_sampled());
                 fields.field("source", trace.sites[trace.innermost(call.context).defined_at].place());
               }));
    json.table("transfers", table_of(transfers, Top::all, [&](Fields& fields, const Transfer& transfer) {
                 fields.field("operation", name_of(transfer.operation));
                 fields.field("peer", rank_or_null(transfer.peer));
                 fields.field("bytes", transfer.bytes);
                 fields.field("source", trace.sites[transfer.site].place());
               }));
    json.table("details", table_of(details, Top::all, [](Fields& fields, const CallDetails& one) {
                 fields.field("name", one.name);
                 fields.field("values", one.values);
               }));
    json.table("links",
               table_of(links, Top::all, [&](Fields& fields, const Link& link) { describe_link(fields, link, run); }));
  });
}

}  // namespace ranksight
