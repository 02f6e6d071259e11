#include <fmt/format.h>

#include "views/diff.hpp"
#include "views/page_parts.hpp"
#include "views/words/changes.hpp"

namespace ranksight {
namespace {

HtmlCell change_html(const BeforeAfter& change) {
  const std::string text = signed_text(change, duration_text);
  return {change.may_be_noise() ? tag("small", text) : Html(text), static_cast<double>(change.amount())};
}

HtmlCell margin_html(const BeforeAfter& change) {
  return change.margin ? HtmlCell{"± " + duration_text(*change.margin), *change.margin} : HtmlCell{};
}

Html opening_html(const Diff& diff) {
  Html html;
  for (const std::string& sentence : opening_of(diff))
    html += html.empty() ? tag("h2", sentence_html(sentence)) : tag("p", sentence_html(sentence));
  const BeforeAfter pace = diff.pace().value_or(BeforeAfter{});
  if (pace.amount() == 0 || pace.may_be_noise()) return tag("article", "finding", html);
  return tag("article", pace.amount() > 0 ? "finding accusing" : "finding healthy", html);
}

Html causes_html(const Diff& diff) {
  if (diff.causes.empty()) return {};
  BeforeAfter sums;
  for (const CauseChange& one : diff.causes) sums = {sums.before + one.time.before, sums.after + one.time.after};
  std::array<LabelledLedger, 2> ledgers = {
      {{"Before", {}, duration_text(sums.before)}, {"After", {}, duration_text(sums.after)}}};
  for (const auto& [cause, time] : diff.causes) {
    ledgers[0].widths.at(raw(cause)) = share(time.before, std::max(sums.before, sums.after));
    ledgers[1].widths.at(raw(cause)) = share(time.after, std::max(sums.before, sums.after));
  }
  return tag("p", "note", diff.steps ? "On each worker, in a step." : "On each worker.") + ledgers_html(ledgers);
}

Html functions_html(const std::vector<FunctionChange>& functions) {
  constexpr std::size_t most_rows = 300;
  if (functions.empty()) return {};
  HtmlTable table({{"Function", ColumnKind::name},
                   {"Before", ColumnKind::number, 1},
                   {"After", ColumnKind::number, 1},
                   {"Change"},
                   {"Noise"},
                   {"Relative"},
                   {"", ColumnKind::bar}});
  for (const FunctionChange& function : first_rows(functions, most_rows)) {
    const BeforeAfter& time = function.exclusive;
    const std::string_view colour = time.amount() > 0 ? "imbalance" : "useful";
    table.add(
        {name_cell(function.name), amount_cell(time.before, duration_text), amount_cell(time.after, duration_text),
         change_html(time), margin_html(time), HtmlCell{relative_text(function), share(time.amount(), time.before)},
         bar_cell({{share(time.size(), functions.front().exclusive.size()), time.may_be_noise() ? "rest" : colour}})});
  }
  return tag("p", "note", "Exclusive time, summed over ranks.") + table.html(functions.size(), "function");
}

Html ranks_html(const std::vector<RankChange>& ranks) {
  if (ranks.size() < 2) return {};
  HtmlTable table({{"Rank", ColumnKind::word}, {"Working"}, {"Change"}, {"Noise"}, {"Communicating"}, {"Change"}});
  for (const auto& [rank, presence, working, communicating] : first_rows(ranks)) {
    table.add({rank_cell(rank), amount_cell(working.after, duration_text), change_html(working), margin_html(working),
               amount_cell(communicating.after, duration_text), change_html(communicating)});
  }
  return tag("p", "note", "The times are AFTER's.") + table.html(ranks.size(), "rank");
}

Html flows_html(const std::vector<FlowChange>& flows) {
  if (flows.empty()) return {};
  HtmlTable table(
      {{"From", ColumnKind::word}, {"To", ColumnKind::word}, {"Before"}, {"After"}, {"Change in messages"}});
  for (const auto& [from, to, messages, bytes] : first_rows(flows)) {
    table.add({rank_cell(from), rank_cell(to), amount_cell(bytes.before, size_text),
               amount_cell(bytes.after, size_text), HtmlCell{signed_text(messages, count_text), messages.amount()}});
  }
  return table.html(flows.size(), "pair");
}

}  // namespace

void write_diff_page(const Diff& diff, const std::string& subject, const Filter& filter,
                     std::span<const Warning> warnings, Output& output) {
  const Html content = tag("section", opening_html(diff) + warnings_html(warnings)) +
                       section_html("Where the time goes", causes_html(diff)) +
                       section_html("Functions", functions_html(diff.functions)) +
                       section_html("Ranks", ranks_html(diff.ranks)) + section_html("Traffic", flows_html(diff.flows));
  const Html header = tag("header", tag("h1", "ranksight diff") + tag("p", "note", subject) + filter_html(filter));
  Html::write_document("ranksight diff", header + tag("main", content), output);
}

}  // namespace ranksight
