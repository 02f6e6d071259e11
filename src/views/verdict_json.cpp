#include "base/text.hpp"
#include "views/gpus.hpp"
#include "views/verdict.hpp"

namespace ranksight {
namespace {

void describe_split(Fields& fields, const WaitSplit& split, bool known = true) {
  fields.field("late_sender_ns", known_if(known, split.late_sender));
  fields.field("late_receiver_ns", known_if(known, split.late_receiver));
  fields.field("no_progress_ns", known_if(known, split.no_progress));
  fields.field("collective_ns", known_if(known, split.collective));
  fields.field("other_collective_ns", known_if(known, split.other_collective));
  fields.field("moving_ns", known_if(known, split.moving));
}

void write_waits(const std::optional<Waits>& known, std::size_t most, JsonWriter& json) {
  const Waits none;
  const Waits& waits = known ? *known : none;
  const auto describe = [](Fields& fields, const WaitRow& row) {
    if (row.rank != no_rank) fields.field("rank", row.rank);
    if (!row.function.empty()) fields.field("name", row.function);
    describe_split(fields, row.split);
  };
  json.begin_group("waits");
  describe_split(json, waits.total, known.has_value());
  json.table("by_function", table_of(waits.by_function, most, describe));
  json.table("by_rank", table_of(waits.by_rank, most, describe));
  json.table("by_site", table_of(waits.by_site, most, [](Fields& fields, const SiteWaits& row) {
               fields.field("name", row.name.function);
               fields.field("place", unless_empty(row.name.place));
               describe_split(fields, row.split);
             }));
  json.table("rows", table_of(waits.by_rank_and_function, most, describe));
  json.end_group();
}

void write_efficiency(const Ledger& ledger, JsonWriter& json) {
  const std::optional<Efficiency> known = ledger.efficiency();
  const Efficiency efficiency = known.value_or(Efficiency{});
  json.begin_group("efficiency");
  json.field("load_balance", known_if(known.has_value(), efficiency.load_balance));
  json.field("communication", known_if(known.has_value(), efficiency.communication));
  json.field("parallel", known_if(known.has_value(), efficiency.parallel));
  json.end_group();
}

// Null if there is no value.
template <class Value, class Describe>
void write_optional(std::string_view name, const std::optional<Value>& value, JsonWriter& json, Describe describe) {
  if (!value) {
    json.field(name, {});
    return;
  }
  json.begin_group(name);
  describe(*value);
  json.end_group();
}

}  // namespace

void write_ledger(const Ledger& ledger, JsonWriter& json) {
  json.begin_group("ledger");
  json.field("workers", ledger.workers);
  json.field("total_ns", ledger.total());
  const std::vector<Cause> causes(all_causes.begin(), all_causes.end());
  json.table("parts", table_of(causes, Top::all, [&](Fields& fields, Cause cause) {
               fields.field("cause", name_of(cause));
               fields.field("ns", ledger[cause]);
             }));
  json.end_group();
}

void write_verdict(const Report& report, std::size_t most, JsonWriter& json) {
  const Verdict& verdict = report.verdict;
  const Story story = story_of(report);
  json.table("findings", table_of(story.findings, Top::all, [&](Fields& fields, const Wording& finding) {
               fields.field("kind", finding.kind);
               fields.field("cause",
                            known_if(finding.cause.has_value(), name_of(finding.cause.value_or(Cause::useful))));
               fields.field("ranks", finding.focus.ranks);
               fields.field("hosts", finding.focus.hosts);
               fields.field("function", finding.focus.function);
               fields.field("place", unless_empty(finding.focus.place));
               fields.field("lost_ns", finding.lost);
               fields.field("text", joined(finding.sentences, " "));
               fields.field("saving_ns", finding.saving);
               fields.field("advice", unless_empty(finding.advice));
               fields.field("pattern", unless_empty(finding.pattern));
               fields.field("weak", finding.weak);
               fields.field("evidence", finding.evidence);
               fields.field("command", command_line(finding, report.inputs));
             }));
  json.field("notes", story.notes);
  json.field("partial", verdict.is_partial());
  json.field("summary", story.summary);
  write_ledger(verdict.ledger, json);
  write_efficiency(verdict.ledger, json);
  write_waits(verdict.waits, most, json);
  json.field("clock_offsets_ns", verdict.clock_offsets);
  json.field("clock_drifts", verdict.clock_drifts);
  write_optional("critical_path", verdict.critical_path, json, [&](const CriticalPath& path) {
    json.field("length_ns", path.length);
    json.table("rows", table_of(path.shares, most, [](Fields& fields, const PathShare& part) {
                 fields.field("rank", part.rank);
                 fields.field("name", part.function);
                 fields.field("time_ns", part.time);
               }));
  });
  write_optional("iterations", verdict.iterations, json, [&](const Iterations& iterations) {
    json.field("step", iterations.step);
    json.field("count", iterations.count);
    json.field("mean_ns", iterations.mean_length);
  });
  write_gpus(verdict.gpu_tables, most, json);
}

}  // namespace ranksight
