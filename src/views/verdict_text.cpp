#include <fmt/format.h>

#include <algorithm>

#include <array>
#include <cmath>
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "base/units.hpp"
#include "render/text_table.hpp"
#include "views/gpus.hpp"
#include "views/verdict.hpp"
#include "views/words/causes.hpp"

namespace ranksight {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || contains("_-./%,:+=@", {&c, 1}); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string time_unless_zero(Int128 time) { return time == 0 ? "" : duration_text(time); }

// Each part has a pattern of its own, so that the bar can be read without colour.
void print_ledger(const Ledger& ledger, Page& page) {
  constexpr auto blocks = std::to_array<std::string_view>({"█", "▓", "▒", "░", "≡", "·"});
  constexpr auto letters = std::to_array<std::string_view>({"#", "x", "+", "=", "-", "."});
  constexpr std::array inks = {Ink::green, Ink::red, Ink::yellow, Ink::magenta, Ink::blue, Ink::faint};
  const std::size_t width = std::min<std::size_t>(page.terminal().width, 100);
  std::string bar;
  std::vector<std::string> legend(1);
  std::size_t legend_width = 0;
  long drawn = 0;
  double reached = 0;
  for (std::size_t nth = 0; const Cause cause : causes_to_show(ledger)) {
    const std::size_t look = std::min(nth++, inks.size() - 1);
    const std::string_view mark = (page.terminal().unicode ? blocks : letters).at(look);
    std::string part;
    for (reached += ledger.share_of(cause); drawn < std::lround(reached * static_cast<double>(width)); ++drawn)
      part += mark;
    bar += page.inked(part, inks.at(look));
    const std::string label = fmt::format(" {} {:.0f}%   ", label_of(cause), 100 * ledger.share_of(cause));
    if (legend_width += label.size() + 1; legend_width > width + 3) {
      legend.emplace_back();
      legend_width = label.size() + 1;
    }
    legend.back() += page.inked(mark, inks.at(look)) + label;
  }
  page.heading("Where the time goes", workers_text(ledger));
  page.raw_line(bar);
  for (const std::string& line : legend) page.raw_line(line);
  if (const std::string aside = set_aside_sentence(ledger); !aside.empty()) page.note(aside);
  page.raw_line("");
}

void print_efficiency(const Efficiency& efficiency, const std::optional<Iterations>& iterations, Page& page) {
  page.heading("Efficiency",
               iterations ? fmt::format("{} of {}, marked by {}", counted(iterations->count, "step"),
                                        duration_text(iterations->mean_length), page.elided(iterations->step, 50))
                          : "");
  const auto line = [&](std::string_view name, double value, std::string_view meaning) {
    const std::string text = fmt::format("{:<13} {:>6}  {}  ", name, percent_text(value),
                                         page.inked(page.bar(value, 10), value < 0.8 ? Ink::yellow : Ink::green));
    page.raw_line(text + page.inked(page.elided(meaning, page.terminal().width - 34), Ink::faint));
  };
  line("Parallel", efficiency.parallel, "of all time is useful work");
  line("Load balance", efficiency.load_balance, "mean work over the busiest worker's");
  line("Communication", efficiency.communication, "the busiest worker's work over the judged span");
}

void print_wait_rows(std::span<const WaitRow> rows, Page& page) {
  TextTable table({{"Rank"},
                   {"Call", ColumnKind::name},
                   {"Waiting"},
                   {"", ColumnKind::bar, 1},
                   {"Late sender"},
                   {"Late receiver"},
                   {"Peer not in MPI"},
                   {"Collective"},
                   {"Moving data"}});
  Int128 most = 0;
  for (const WaitRow& row : rows) most = std::max(most, row.split.waiting());
  for (const auto& [rank, function, split] : rows) {
    table.add({rank == no_rank ? "" : std::to_string(rank),
               function,
               duration_text(split.waiting()),
               {share(split.waiting(), most), Ink::red},
               time_unless_zero(split.late_sender),
               time_unless_zero(split.late_receiver),
               time_unless_zero(split.no_progress),
               time_unless_zero(split.collective + split.other_collective),
               duration_text(split.moving)});
  }
  table.print(page);
}

void print_waits(const Waits& waits, const Top& top, Page& page) {
  const auto first = [](const std::vector<WaitRow>& rows, std::size_t most) {
    return std::span(rows).first(std::min(most, rows.size()));
  };
  page.heading("Waits", fmt::format("communication is {} of waiting and {} of moving data",
                                    duration_text(waits.total.waiting()), duration_text(waits.total.moving)));
  print_wait_rows(first(waits.by_function, top.in_text(5)), page);
  page.note_rows_left_out(top.in_text(5), waits.by_function.size(), "call");

  std::vector<WaitRow> ranks = waits.by_rank;
  if (ranks.size() > top.in_text(8))
    std::ranges::stable_sort(ranks, std::greater(), [](const WaitRow& row) { return row.split.waiting(); });
  page.raw_line("");
  print_wait_rows(first(ranks, top.in_text(8)), page);
  page.note_rows_left_out(top.in_text(8), ranks.size(), "rank");
}

void print_critical_path(const CriticalPath& path, std::size_t most, Page& page) {
  page.heading("Critical path", "the chain of work and messages that decides when the run ends");
  TextTable table({{"Rank"}, {"Function", ColumnKind::name}, {"Time"}, {"Share"}, {"", ColumnKind::bar}});
  for (const PathShare& part : std::span(path.shares).first(std::min(most, path.shares.size()))) {
    table.add({std::to_string(part.rank),
               part.function,
               duration_text(part.time),
               percent_text(share(part.time, path.length)),
               {share(part.time, path.length), Ink::blue}});
  }
  table.print(page);
  page.note_rows_left_out(most, path.shares.size(), "row");
}

std::vector<std::string> command_words(const Wording& finding, std::span<const std::string> inputs) {
  std::vector<std::string> all = {"ranksight", finding.command};
  std::ranges::transform(inputs, std::back_inserter(all), shell_word);
  if (const std::optional<Window>& window = finding.focus.window) {
    const auto microseconds = [](Time time, Time more) {
      return fmt::format("{}us", std::max<Time>(time, 0) / 1000 + more);
    };
    all.insert(all.end(), {"--from", microseconds(window->begin, 0), "--until", microseconds(window->end, 1)});
  }
  if (!finding.shown_ranks.empty()) all.insert(all.end(), {"--ranks", finding.shown_ranks});
  std::ranges::transform(finding.arguments, std::back_inserter(all), shell_word);
  return all;
}

// Broken only between words, and so that a shell joins the lines again.
void print_command(std::span<const std::string> words, Page& page) {
  std::string line = "  See it:";
  for (const std::string& word : words) {
    const std::string shown = printable(word);
    if (display_width(line) + display_width(shown) + 3 > page.terminal().width)
      page.raw_line(page.inked(std::exchange(line, "   ") + " \\", Ink::faint));
    line += " " + shown;
  }
  page.raw_line(page.inked(line, Ink::faint));
}

}  // namespace

std::string command_line(const Wording& finding, std::span<const std::string> inputs) {
  return joined(command_words(finding, inputs), " ");
}

void print_verdict(const Report& report, Page& page) {
  const Story story = story_of(report);
  if (report.verdict.ledger.judged() > 0) print_ledger(report.verdict.ledger, page);
  if (story.findings.empty()) page.paragraph(story.summary, Ink::bold);
  for (const Wording& finding : story.findings) {
    if (&finding != story.findings.data()) page.raw_line("");
    for (const std::string& sentence : finding.sentences)
      page.paragraph(sentence, &sentence == finding.sentences.data() ? Ink::bold : Ink::plain);
    if (!finding.advice.empty()) page.paragraph("What helps: " + finding.advice);
    for (const std::string& line : finding.evidence) page.paragraph("- " + line, Ink::faint, 2);
    print_command(command_words(finding, report.inputs), page);
  }
  if (!story.findings.empty() && !story.notes.empty()) page.raw_line("");
  for (const std::string& note : story.notes) page.note(note);
}

void print_verdict_tables(const Verdict& verdict, const Top& top, Page& page) {
  if (const auto efficiency = verdict.ledger.efficiency()) print_efficiency(*efficiency, verdict.iterations, page);
  if (verdict.waits && verdict.waits->total.waiting() > 0) print_waits(*verdict.waits, top, page);
  if (verdict.critical_path && verdict.clock_offsets.size() > 1)
    print_critical_path(*verdict.critical_path, top.in_text(5), page);
  print_gpus(verdict.gpu_tables, top, page);
}

}  // namespace ranksight
