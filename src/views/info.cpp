#include "views/info.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/recorded.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

// Of the kinds of event that there are.
std::vector<std::string> counts_in_words(const EventCounts& counts) {
  std::vector<std::string> parts;
  for (const auto& [count, noun] : {std::pair(counts.calls, "call"),
                                    {counts.samples, "sample"},
                                    {counts.messages, "message"},
                                    {counts.gets, "get"},
                                    {counts.puts, "put"}}) {
    if (count > 0) parts.push_back(counted(count, noun));
  }
  return parts;
}

std::string hosts_in_words(const std::vector<std::string>& hosts) {
  constexpr std::size_t most = 8;
  if (hosts.size() <= most) return joined(hosts, ", ");
  return fmt::format("{} and {} more", joined(std::span(hosts).first(most), ", "), count_text(hosts.size() - most));
}

Placement placement_of(const Trace& trace, LaneId lane) {
  const Placement* const known = trace.recorded ? trace.recorded->placement_of(lane) : nullptr;
  return known ? *known : Placement{};
}

std::string cores_text(const std::vector<std::uint32_t>& cores) {
  return rank_list_text(std::vector<Rank>(cores.begin(), cores.end()));
}

void print_lanes(const Census& census, const Trace& trace, std::size_t most, Page& page) {
  page.heading("Lanes");
  TextTable table({{"Lane"},
                   {"Rank"},
                   {"Thread"},
                   {"Kind", ColumnKind::word},
                   {"Name", ColumnKind::name},
                   {"Host", ColumnKind::name},
                   {"Cores", ColumnKind::name},
                   {"Ran on", ColumnKind::name},
                   {"No core"}});
  const std::size_t shown = std::min(most, census.lanes.size());
  for (const LaneId id : std::span(census.lanes).first(shown)) {
    const Lane& lane = trace.lanes[id];
    const Placement placement = placement_of(trace, id);
    table.add({std::to_string(lane.number), std::to_string(lane.rank), std::to_string(lane.thread),
               std::string(name_of(lane.kind)), lane.name, lane.host, cores_text(placement.allowed),
               cores_text(placement.used), placement.used.empty() ? "" : duration_text(placement.without_core)});
  }
  table.print(page);
  page.note_rows_left_out(shown, census.lanes.size(), "lane");
}

void print_info(const Census& census, const Trace& trace, const Top& top, Page& page) {
  std::string ranks = count_text(census.ranks.size());
  if (const std::string list = rank_list_text(census.ranks); !list.empty())
    ranks += fmt::format(" ({})", page.elided(list, 60));
  std::vector<std::pair<std::string, std::string>> facts = {
      {"Format", trace.format + (trace.timeline == Timeline::sampled ? ", sampled" : "")},
      {"Ranks", ranks},
      {"Hosts", hosts_in_words(census.hosts)}};
  if (trace.timeline != Timeline::none) {
    const std::vector<std::string> counts = counts_in_words(census.counts);
    facts.insert(facts.end(), {{"Lanes", count_text(census.lanes.size())},
                               {"Span", duration_text(census.span)},
                               {"Origin", fmt::format("{} ns on the input's clock", census.origin)},
                               {"Events", counts.empty() ? "none" : joined(counts, ", ")}});
  }
  if (!trace.heaps.empty()) facts.emplace_back("Heap", counted(trace.heaps.size(), "allocation report"));
  page.facts(facts);
  if (!census.lanes.empty()) print_lanes(census, trace, top.in_text(16), page);
}

Table lane_table(const Census& census, const Trace& trace, std::size_t most) {
  const std::size_t size = std::min(most, census.lanes.size());
  return {size, [&census, &trace, size](Fields& fields, std::size_t row) {
            const Lane lane = row < size ? trace.lanes[census.lanes[row]] : Lane{};
            fields.field("id", lane.number);
            fields.field("rank", lane.rank);
            fields.field("thread", lane.thread);
            fields.field("name", unless_empty(lane.name));
            fields.field("kind", name_of(lane.kind));
            fields.field("host", unless_empty(lane.host));
            const Placement placement = row < size ? placement_of(trace, census.lanes[row]) : Placement{};
            fields.field("cores", known_if(!placement.allowed.empty(), cores_text(placement.allowed)));
            fields.field("ran_on", known_if(!placement.used.empty(), cores_text(placement.used)));
            fields.field("without_core_ns", known_if(!placement.used.empty(), placement.without_core));
          }};
}

}  // namespace

void describe_run(Fields& fields, const Census& census, const Trace& trace) {
  const bool timed = trace.timeline != Timeline::none;
  const bool instrumented = trace.timeline == Timeline::instrumented;
  fields.field("format", trace.format);
  fields.field("ranks", census.ranks.size());
  fields.field("origin_ns", known_if(timed, std::to_string(census.origin)));
  fields.field("span_ns", known_if(timed, census.span));
  fields.field("calls", known_if(instrumented || trace.timeline == Timeline::summed, census.counts.calls));
  fields.field("samples", known_if(trace.timeline == Timeline::sampled, census.counts.samples));
  fields.field("messages", known_if(instrumented, census.counts.messages));
  fields.field("gets", known_if(instrumented, census.counts.gets));
  fields.field("puts", known_if(instrumented, census.counts.puts));
}

std::string run_summary(const Census& census, const Trace& trace) {
  std::vector<std::string> parts = {counted(census.ranks.size(), "rank")};
  if (!census.hosts.empty()) parts.back() += " on " + counted(census.hosts.size(), "host");
  if (census.lanes.size() > census.ranks.size()) parts.push_back(counted(census.lanes.size(), "lane"));
  if (trace.timeline != Timeline::none) parts.push_back(duration_text(census.span));
  for (std::string& count : counts_in_words(census.counts)) parts.push_back(std::move(count));
  return fmt::format("{}: {}", trace.format, joined(parts, ", "));
}

Answer info_answer(const Census& census, const Trace& trace, const Top& top) {
  const Table lanes = lane_table(census, trace, top.in_data());
  return {[&](Page& page) { print_info(census, trace, top, page); },
          [&, lanes](JsonWriter& json) {
            describe_run(json, census, trace);
            json.table("lanes", lanes);
          },
          lanes};
}

}  // namespace ranksight
