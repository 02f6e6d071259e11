#include "views/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "base/units.hpp"
#include "render/text_table.hpp"
#include "views/words/causes.hpp"
#include "views/words/changes.hpp"

namespace ranksight {
namespace {

using AmountText = std::string (*)(Int128);

Ink ink_of_change(const BeforeAfter& change) {
  if (change.may_be_noise()) return Ink::faint;
  return change.amount() > 0 ? Ink::red : Ink::green;
}

std::string margin_text(const BeforeAfter& change) {
  return change.margin ? "+/- " + duration_text(*change.margin) : "";
}

Cell change_cell(const BeforeAfter& change, AmountText text) {
  return {signed_text(change, text), ink_of_change(change)};
}

std::string from_to_text(const BeforeAfter& change, AmountText text) {
  if (change.amount() == 0) return fmt::format("{} in both", text(change.before));
  return fmt::format("{} to {}", text(change.before), text(change.after));
}

bool has_changed(const FunctionChange& function) {
  return function.presence != Presence::both ||
         function.exclusive.size() + function.inclusive.size() + function.calls.size() > 0;
}

// Waiting is mostly an effect, so where it changed most, the work that changed most is named too.
void print_greatest_changes(const Diff& diff, Page& page) {
  const FunctionChange* most = nullptr;
  const FunctionChange* most_of_work = nullptr;
  for (const FunctionChange& function : diff.functions) {
    const auto outdoes = [&](const FunctionChange* other) {
      return function.own.size() > (other ? other->own.size() : 0);
    };
    if (outdoes(most)) most = &function;
    if (outdoes(most_of_work) && !is_cooperation(function.category)) most_of_work = &function;
  }
  if (!most) return;
  const auto named = [&](const FunctionChange& function) {
    return fmt::format("`{}` ({})", page.elided(printable(function.name), 80),
                       signed_text(function.own, duration_text));
  };
  const bool names_work = most_of_work != nullptr && most_of_work != most;
  page.paragraph(fmt::format("The greatest change is in {}{}.", named(*most),
                             names_work ? fmt::format("; outside communication, in {}", named(*most_of_work)) : ""));
}

void print_opening(const Diff& diff, Page& page) {
  for (Ink ink = Ink::bold; const std::string& sentence : opening_of(diff))
    page.paragraph(sentence, std::exchange(ink, Ink::plain));
  if (diff.rank_count.amount() != 0) {
    page.paragraph(fmt::format("BEFORE has {} and AFTER has {}, so sums over ranks are not like for like.",
                               counted(diff.rank_count.before, "rank"), count_text(diff.rank_count.after)));
  }
  if (!diff.steps && !diff.span.value_or(BeforeAfter{}).may_be_noise()) print_greatest_changes(diff, page);
}

void print_cause_changes(const Diff& diff, Page& page) {
  constexpr double least_share = 0.002;
  TextTable table({{"Cause", ColumnKind::word}, {"Before"}, {"After"}, {"Change"}, {"Noise"}});
  bool has_rows = false;
  for (const auto& [cause, time] : diff.causes) {
    if (share(time.size(), diff.pace().value_or(BeforeAfter{}).before) < least_share) continue;
    table.add({std::string(label_of(cause)), duration_text(time.before), duration_text(time.after),
               change_cell(time, duration_text), margin_text(time)});
    has_rows = true;
  }
  if (!has_rows) return;
  page.heading("Where the time goes", diff.steps ? "on each worker, in a step" : "on each worker");
  table.print(page);
}

void print_function_changes(const Diff& diff, std::size_t most, Page& page) {
  TextTable table({{"Function", ColumnKind::name},
                   {"Before", ColumnKind::number, 1},
                   {"After", ColumnKind::number, 1},
                   {"Change"},
                   {"Noise"},
                   {"Relative"},
                   {"", ColumnKind::bar, 4},
                   {"Inclusive", ColumnKind::number, 3},
                   {"Calls", ColumnKind::number, 2}});
  std::size_t changed = 0;
  for (const FunctionChange& function : diff.functions) {
    if (!has_changed(function) || ++changed > most) continue;
    const BeforeAfter& time = function.exclusive;
    table.add({function.name,
               duration_text(time.before),
               duration_text(time.after),
               change_cell(time, duration_text),
               margin_text(time),
               relative_text(function),
               {share(time.size(), diff.functions.front().exclusive.size()), ink_of_change(time)},
               signed_text(function.inclusive, duration_text),
               function.is_estimated ? "sampled" : signed_text(function.calls, count_text)});
  }
  if (changed == 0) return;
  page.heading("Functions", "by change in exclusive time, summed over ranks");
  table.print(page);
  page.note_rows_left_out(std::min(most, changed), changed, "function");
}

void print_rank_changes(const Diff& diff, std::size_t most, Page& page) {
  TextTable table({{"Rank"}, {"Working"}, {"Change"}, {"Communicating"}, {"Change"}});
  std::size_t changed = 0;
  for (const auto& [rank, presence, working, communicating] : diff.ranks) {
    if (presence != Presence::both || working.size() + communicating.size() == 0 || ++changed > most) continue;
    table.add({std::to_string(rank), duration_text(working.after), change_cell(working, duration_text),
               duration_text(communicating.after), change_cell(communicating, duration_text)});
  }
  if (changed == 0) return;
  page.heading("Ranks",
               fmt::format("{}; times are AFTER's, by change in work", from_to_text(diff.rank_count, count_text)));
  table.print(page);
  page.note_rows_left_out(std::min(most, changed), changed, "rank");
}

void print_flow_changes(const Diff& diff, std::size_t most, Page& page) {
  if (diff.messages.before + diff.messages.after == 0) return;
  page.heading("Traffic", fmt::format("messages: {}; size: {}", from_to_text(diff.messages, count_text),
                                      from_to_text(diff.bytes, size_text)));
  if (diff.flows.empty()) {
    page.note("No pair of ranks changed.");
    return;
  }
  TextTable table({{"From"}, {"To"}, {"Before"}, {"After"}, {"Change"}, {"Messages"}});
  const std::size_t shown = std::min(most, diff.flows.size());
  for (const auto& [from, to, messages, bytes] : std::span(diff.flows).first(shown)) {
    table.add({std::to_string(from), std::to_string(to), size_text(bytes.before), size_text(bytes.after),
               change_cell(bytes, size_text), signed_text(messages, count_text)});
  }
  table.print(page);
  page.note_rows_left_out(shown, diff.flows.size(), "pair");
}

std::string_view presence_name(Presence presence) {
  return std::to_array<std::string_view>({"both", "before", "after"}).at(static_cast<std::size_t>(presence));
}

// NAME_change_low_UNIT and NAME_change_high_UNIT
void describe_interval(Fields& fields, std::string_view name, const BeforeAfter& change,
                       std::string_view unit = "_ns") {
  const Int128 margin = change.margin.value_or(0);
  fields.field(fmt::format("{}_change_low{}", name, unit),
               known_if(change.margin.has_value(), change.amount() - margin));
  fields.field(fmt::format("{}_change_high{}", name, unit),
               known_if(change.margin.has_value(), change.amount() + margin));
}

Value is_significant(const BeforeAfter& change) { return known_if(change.margin.has_value(), !change.may_be_noise()); }

Table function_change_table(const Diff& diff, std::size_t most) {
  return table_of(diff.functions, most, [&](Fields& fields, const FunctionChange& function) {
    fields.field("name", function.name);
    fields.field("calls_change", known_if(diff.counts_calls && !function.is_estimated, function.calls.amount()));
    fields.field("exclusive_change_ns", function.exclusive.amount());
    fields.field("inclusive_change_ns", function.inclusive.amount());
    fields.field("exclusive_before_ns", function.exclusive.before);
    fields.field("exclusive_after_ns", function.exclusive.after);
    fields.field("present", presence_name(function.presence));
    describe_interval(fields, "exclusive", function.exclusive);
    describe_interval(fields, "inclusive", function.inclusive);
    fields.field("significant", is_significant(function.exclusive));
  });
}

void describe_runs(Fields& fields, const Diff& diff) {
  const BeforeAfter span = diff.span.value_or(BeforeAfter{});
  fields.field("span_change_ns", known_if(diff.span.has_value(), span.amount()));
  for (const auto& [name, side] :
       {std::pair("before", &BeforeAfter::before), std::pair("after", &BeforeAfter::after)}) {
    fields.begin_group(name);
    fields.field("span_ns", known_if(diff.span.has_value(), span.*side));
    fields.field("ranks", diff.rank_count.*side);
    fields.field("messages", diff.messages.*side);
    fields.field("bytes", diff.bytes.*side);
    fields.end_group();
  }
  describe_interval(fields, "span", span);
  fields.field("significant", is_significant(span));
}

void describe_steps(const StepChange& steps, JsonWriter& json) {
  json.begin_group("steps");
  json.field("step", steps.step);
  json.field("count_before", steps.count.before);
  json.field("count_after", steps.count.after);
  json.field("length_before_ns", steps.length.before);
  json.field("length_change_ns", steps.length.amount());
  describe_interval(json, "length", steps.length);
  json.field("significant", is_significant(steps.length));
  json.end_group();
}

void describe_cause_change(Fields& fields, const CauseChange& change) {
  fields.field("cause", name_of(change.cause));
  fields.field("time_before_ns", change.time.before);
  fields.field("time_change_ns", change.time.amount());
  describe_interval(fields, "time", change.time);
}

void describe_rank_change(Fields& fields, const RankChange& rank) {
  fields.field("rank", rank.rank);
  fields.field("working_change_ns", rank.working.amount());
  fields.field("communicating_change_ns", rank.communicating.amount());
  fields.field("present", presence_name(rank.presence));
  describe_interval(fields, "working", rank.working);
  describe_interval(fields, "communicating", rank.communicating);
}

void describe_flow_change(Fields& fields, const FlowChange& flow) {
  fields.field("from", flow.from);
  fields.field("to", flow.to);
  fields.field("messages_change", flow.messages.amount());
  fields.field("bytes_change", flow.bytes.amount());
  describe_interval(fields, "bytes", flow.bytes, "");
}

Table change_table(const Diff& diff, DiffTable which, std::size_t most) {
  if (which == DiffTable::functions) return function_change_table(diff, most);
  if (which == DiffTable::ranks) return table_of(diff.ranks, most, describe_rank_change);
  if (which == DiffTable::traffic) return table_of(diff.flows, most, describe_flow_change);
  if (which == DiffTable::causes) return table_of(diff.causes, most, describe_cause_change);
  return {1, [&](Fields& fields, std::size_t /*row*/) { describe_runs(fields, diff); }};
}

void write_diff(const Diff& diff, std::size_t most, JsonWriter& json) {
  json.field("summary", joined(opening_of(diff), " "));
  describe_runs(json, diff);
  if (diff.steps) {
    describe_steps(*diff.steps, json);
  } else {
    json.field("steps", Value());
  }
  json.table("causes", change_table(diff, DiffTable::causes, most));
  json.table("rows", change_table(diff, DiffTable::functions, most));
  json.table("by_rank", change_table(diff, DiffTable::ranks, most));
  json.table("traffic", change_table(diff, DiffTable::traffic, most));
}

}  // namespace

std::string relative_text(const FunctionChange& function) {
  if (function.presence != Presence::both) return function.presence == Presence::after_only ? "new" : "gone";
  const BeforeAfter& time = function.exclusive;
  if (time.before == 0 || time.amount() == 0) return "";
  return fmt::format("{:+.1f}%", 100 * share(time.amount(), time.before));
}

Answer diff_answer(const Diff& diff, DiffTable csv, const Top& top) {
  const auto text = [&](Page& page) {
    print_opening(diff, page);
    print_cause_changes(diff, page);
    print_function_changes(diff, top.in_text(12), page);
    print_rank_changes(diff, top.in_text(8), page);
    print_flow_changes(diff, top.in_text(5), page);
  };
  return {text, [&](JsonWriter& json) { write_diff(diff, top.in_data(), json); },
          change_table(diff, csv, top.in_data())};
}

}  // namespace ranksight
