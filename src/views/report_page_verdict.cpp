#include <fmt/format.h>

#include <array>
#include "base/text.hpp"
#include "base/units.hpp"
#include "views/report_page_parts.hpp"
#include "views/verdict.hpp"
#include "views/words/causes.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_findings = 12;
constexpr std::size_t least_waiting_rows = 8;
constexpr std::size_t longest_command = 16'000;

Html finding_html(const Wording& finding, std::span<const std::string> inputs, const Html& proof) {
  Html html;
  for (const std::string& sentence : std::span(finding.sentences).first(finding.sentences.size() - finding.listed))
    html += html.empty() ? tag("h2", sentence_html(sentence)) : tag("p", sentence_html(sentence));
  Html items;
  for (const std::string& item : std::span(finding.sentences).last(finding.listed))
    items += tag("li", sentence_html(item));
  if (!items.empty()) html += tag("ul", items);
  if (!finding.advice.empty()) html += tag("p", tag("b", "What helps: ") + sentence_html(finding.advice));
  Html evidence;
  for (const std::string& line : finding.evidence) evidence += tag("li", sentence_html(line));
  if (!evidence.empty()) html += tag("ul", "note", evidence);
  html += proof + tag("pre", Html(command_line(finding, inputs), longest_command));
  return tag("article", finding.accuses ? "finding accusing" : "finding", html);
}

Html ledger_html(const Ledger& ledger) {
  std::vector<BarPart> parts;
  Html legend;
  for (const Cause cause : causes_to_show(ledger)) {
    const std::string_view colour = name_of(cause);
    parts.push_back({ledger.share_of(cause), colour});
    legend += swatch({"class", std::string(colour)},
                     fmt::format("{} {:.0f}%", label_of(cause), 100 * ledger.share_of(cause)));
  }
  return tag("div", "ledger",
             tag("h2", "Where the time goes") + bar_cell(parts).content + tag("ul", "legend", legend) +
                 tag("p", "note", fmt::format("{}. {}", workers_text(ledger), set_aside_sentence(ledger))));
}

Html gauge(const char* name, double value, const char* meaning) {
  const std::string_view below_good = value < 0.6 ? "poor" : "fair";
  return tag("div", Html(name) + tag("b", percent_text(value)) +
                        bar_cell({{value, value < 0.8 ? below_good : "good"}}).content + tag("p", "note", meaning));
}

// If not all fit: those that wait longest, and a few that wait least, as a culprit does.
Html wait_table(std::vector<WaitRow> rows, std::string_view noun) {
  const std::size_t total = rows.size();
  if (total > most_page_rows) {
    std::ranges::stable_sort(rows, std::greater(), [](const WaitRow& row) { return row.split.waiting(); });
    rows.erase(rows.begin() + (most_page_rows - least_waiting_rows), rows.end() - least_waiting_rows);
  }
  Int128 most = 0;
  for (const WaitRow& row : rows) most = std::max(most, row.split.waiting() + row.split.moving);
  HtmlTable table({{"Rank", ColumnKind::word},
                   {"Call", ColumnKind::name},
                   {"Waiting"},
                   {"", ColumnKind::bar},
                   {"Late sender", ColumnKind::number, 1},
                   {"Late receiver", ColumnKind::number, 1},
                   {"Peer not in MPI", ColumnKind::number, 1},
                   {"Collective", ColumnKind::number, 1},
                   {"Moving data"}});
  for (const auto& [rank, function, split] : rows) {
    const Int128 collective = split.collective + split.other_collective;
    table.add({rank_cell(rank), name_cell(function), amount_cell(split.waiting(), duration_text),
               bar_cell({{share(split.late_sender, most), "poor"},
                         {share(split.late_receiver + split.no_progress, most), "other"},
                         {share(collective, most), "cooperation"},
                         {share(split.moving, most), "rest"}}),
               time_cell_unless_zero(split.late_sender), time_cell_unless_zero(split.late_receiver),
               time_cell_unless_zero(split.no_progress), time_cell_unless_zero(collective),
               amount_cell(split.moving, duration_text)});
  }
  Html html = table.html(rows.size(), noun);
  if (rows.size() == total) return html;
  return html + tag("p", "note",
                    fmt::format("Of {}, the {} that wait most and the {} that wait least.", counted(total, noun),
                                most_page_rows - least_waiting_rows, least_waiting_rows));
}

}  // namespace

Html verdict_part(const Report& report, const PageExtras& extras, const Trace& trace,
                  std::span<const Warning> warnings) {
  const Story story = story_of(report);
  Html html = report.verdict.ledger.judged() > 0 ? ledger_html(report.verdict.ledger) : Html();
  if (story.findings.empty()) {
    const bool has_too_few_hosts = report.is_of_fabric_alone && (!report.fabric || report.fabric->hosts->size() <= 2);
    html += tag("article", story.is_all_clear && !has_too_few_hosts ? "finding healthy" : "finding",
                tag("h2", has_too_few_hosts ? "There is too little here to judge." : story.summary));
  }
  for (std::size_t at = 0; const Wording& finding : first_rows(story.findings, most_findings)) {
    const Html picture = extras.pictures.contains(at) ? picture_html(extras.pictures.at(at), extras, trace) : Html();
    html += finding_html(finding, report.inputs,
                         picture + (extras.listings.contains(at) ? listing_html(extras.listings.at(at)) : Html()));
    ++at;
  }
  html += left_out_note(most_findings, story.findings.size(), "finding");
  for (const std::string& note : story.notes) html += tag("p", "note", sentence_html(note));
  return html + warnings_html(warnings);
}

Html efficiency_part(const Verdict& verdict) {
  const std::optional<Efficiency> known = verdict.ledger.efficiency();
  if (!known) return {};
  Html html;
  if (const std::optional<Iterations>& steps = verdict.iterations) {
    html += tag("p", "note",
                sentence_html(fmt::format("{} of {}, marked by `{}`.", counted(steps->count, "step"),
                                          duration_text(steps->mean_length), steps->step)));
  }
  const Efficiency& efficiency = *known;
  return html +
         tag("div", "gauges",
             gauge("Parallel", efficiency.parallel, "The share of the judged time that is useful work") +
                 gauge("Load balance", efficiency.load_balance, "The mean worker's work, against the busiest's") +
                 gauge("Communication", efficiency.communication,
                       "The busiest worker's work, against the judged span"));
}

Html waits_part(const Verdict& verdict) {
  if (!verdict.waits || verdict.waits->total.waiting() == 0) return {};
  const Waits& waits = *verdict.waits;
  const std::string remark = fmt::format("Summed over ranks, communication is {} of waiting and {} of moving data.",
                                         duration_text(waits.total.waiting()), duration_text(waits.total.moving));
  const Html legend = swatch({"class", "poor"}, "Late sender") +
                      swatch({"class", "other"}, "Late receiver, or peer not in MPI") +
                      swatch({"class", "cooperation"}, "Collective") + swatch({"class", "rest"}, "Moving data");
  return tag("p", "note", remark) + tag("ul", "legend", legend) + wait_table(waits.by_function, "call") +
         wait_table(waits.by_rank, "rank");
}

Html critical_path_part(const Report& report) {
  const std::optional<CriticalPath>& path = report.verdict.critical_path;
  if (!path || path->shares.empty() || report.verdict.clock_offsets.size() < 2) return {};
  HtmlTable table({{"Function", ColumnKind::name}, {"Rank"}, {"Time"}, {"Share"}, {"", ColumnKind::bar}});
  for (const PathShare& part : first_rows(path->shares)) {
    const double fraction = share(part.time, path->length);
    table.add({name_cell(part.function), rank_cell(part.rank), amount_cell(part.time, duration_text),
               percent_cell(fraction), bar_cell({{fraction, "work"}})});
  }
  return tag("p", "note",
             fmt::format("The chain of work and messages, {} long, that decides when the run ends.",
                         duration_text(path->length))) +
         table.html(path->shares.size(), "row");
}

}  // namespace ranksight
