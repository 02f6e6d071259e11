#include "views/scaling.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"
#include "render/text_table.hpp"
#include "views/verdict.hpp"
#include "views/words/causes.hpp"
#include "views/words/scaling.hpp"

namespace ranksight {
namespace {

void print_opening(const Scaling& scaling, Page& page) {
  page.paragraph(headline_of(scaling), Ink::bold);
  page.paragraph(reach_sentence(scaling));
  for (const ScalingLimit& limit : main_limits(scaling))
    page.paragraph("- " + limit_sentence(limit, scaling), Ink::plain, 2);
  if (!scaling.limits.empty()) page.paragraph(fmt::format("What helps: {}", advice_for(scaling.limits.front())));
  if (const std::string note = scaling_note(scaling); !note.empty()) page.note(note);
  if (const std::vector<std::string> sentences = forecast_sentences(scaling); !sentences.empty()) {
    page.heading("Prediction");
    for (const std::string& sentence : sentences) page.paragraph(sentence);
  }
}

// A bar for each size, with dots on to where perfect scaling would reach.
void plot_speedups(const Scaling& scaling, Page& page) {
  const std::size_t first = scaling.sizes.front().size;
  const auto width = static_cast<double>(std::clamp<std::size_t>(page.terminal().width, 50, 100) - 34);
  double most = 0;
  for (const ScalingSize& one : scaling.sizes) most = std::max({most, one.speedup, share(one.size, first)});
  const auto columns = [&](double speedup) { return std::max(1L, std::lround(width * speedup / most)); };
  page.heading(scaling.is_weak ? "Work done in the same time" : "Speed-up", "the dots go on to the ideal");
  for (const ScalingSize& one : scaling.sizes) {
    std::string bar;
    std::string dots;
    for (long at = 0; at < columns(one.speedup); ++at) bar += page.terminal().unicode ? "█" : "#";
    for (long at = columns(one.speedup); at < columns(share(one.size, first)); ++at) dots += '.';
    page.raw_line(fmt::format("{:>15} {}{} {:.1f}x of {:.3g}x", counted(one.size, scaling.unit),
                              page.inked(bar, one.efficiency < 0.5 ? Ink::red : Ink::green),
                              page.inked(dots, Ink::faint), one.speedup, share(one.size, first)));
  }
}

void print_factors(const Scaling& scaling, Page& page) {
  std::vector<Column> columns = {
      {heading_of_sizes(scaling)}, {"Runs", ColumnKind::number, 2}, {"Span"}, {"Efficiency"}};
  for (const ScalingFactor& factor : factors_of({}))
    columns.push_back({std::string(factor.heading), ColumnKind::number, 1});
  TextTable table(std::move(columns));
  for (const ScalingSize& one : scaling.sizes) {
    std::vector<Cell> cells = {count_text(one.size), one.repeats > 1 ? count_text(one.repeats) : "",
                               duration_text(one.span), percent_text(one.efficiency)};
    for (const ScalingFactor& factor : factors_of(one))
      cells.emplace_back(factor.value ? percent_text(*factor.value) : "");
    table.add(std::move(cells));
  }
  page.heading("Efficiency", "against the smallest size, and POP's factors");
  table.print(page);
}

void print_ledgers(const Scaling& scaling, Page& page) {
  std::vector<Cause> causes;
  for (std::size_t rest = scaling.sizes.size(); rest > 0; --rest) {
    const Ledger& ledger = scaling.sizes[rest - 1].ledger;
    if (ledger.judged() == 0) return;
    for (const Cause cause : causes_to_show(ledger)) {
      if (std::ranges::count(causes, cause) == 0) causes.push_back(cause);
    }
  }
  std::vector<Column> columns = {{heading_of_sizes(scaling)}};
  for (const Cause cause : causes)
    columns.push_back({std::string(label_of(cause)), ColumnKind::number, static_cast<int>(columns.size() - 1)});
  TextTable table(std::move(columns));
  for (const ScalingSize& one : scaling.sizes) {
    std::vector<Cell> cells = {count_text(one.size)};
    for (const Cause cause : causes) cells.emplace_back(percent_text(one.ledger.share_of(cause)));
    table.add(std::move(cells));
  }
  page.heading("Where the time goes");
  table.print(page);
}

void describe_size(Fields& fields, const ScalingSize& size) {
  fields.field("ranks", size.ranks);
  fields.field("workers", size.ledger.workers);
  fields.field("repeats", size.repeats);
  fields.field("span_ns", size.span);
  fields.field("shortest_ns", size.shortest);
  fields.field("longest_ns", size.longest);
  fields.field("speedup", size.speedup);
  fields.field("efficiency", size.efficiency);
  for (const ScalingFactor& factor : factors_of(size)) fields.field(factor.field, factor.value);
}

void write_prediction(const Scaling& scaling, JsonWriter& json) {
  json.field("no_prediction", known_if(scaling.refusal.has_value(), joined(forecast_sentences(scaling), " ")));
  if (!scaling.prediction) {
    json.field("prediction", Value());
    return;
  }
  json.begin_group("prediction");
  json.field("ranks", scaling.prediction->size);
  json.field("span_ns", scaling.prediction->span);
  json.field("low_ns", scaling.prediction->low);
  json.field("high_ns", scaling.prediction->high);
  json.field("efficiency", scaling.prediction->efficiency);
  json.field("half_efficiency_ranks", scaling.prediction->last_efficient);
  json.end_group();
}

void write_scaling(const Scaling& scaling, std::size_t most, JsonWriter& json) {
  json.field("summary", headline_of(scaling));
  json.field("weak", scaling.is_weak);
  json.begin_list("runs");
  for (const ScalingSize& size : scaling.sizes) {
    json.begin_group("");
    describe_size(json, size);
    write_ledger(size.ledger, json);
    json.end_group();
  }
  json.end_group();
  json.table("limits", table_of(scaling.limits, most, [&](Fields& fields, const ScalingLimit& limit) {
               fields.field("function", limit.function);
               fields.field("cause", name_of(limit.cause));
               fields.field("text", limit_sentence(limit, scaling));
               fields.field("advice", advice_for(limit));
               fields.field("smallest_ns", limit.first);
               fields.field("largest_ns", limit.last);
               fields.field("excess_ns", limit.excess);
             }));
  write_prediction(scaling, json);
}

}  // namespace

std::array<ScalingFactor, 5> factors_of(const ScalingSize& size) {
  const std::optional<Efficiency> known = size.ledger.efficiency();
  const auto factor = [&](double Efficiency::* which) { return known ? std::optional(*known.*which) : std::nullopt; };
  const std::optional<double>& computation = size.computation_scalability;
  return {{{"load_balance", "Load balance", factor(&Efficiency::load_balance)},
           {"communication", "Communication", factor(&Efficiency::communication)},
           {"parallel", "Parallel", factor(&Efficiency::parallel)},
           {"computation_scalability", "Computation", computation},
           {"global", "Global", known && computation ? std::optional(known->parallel * *computation) : std::nullopt}}};
}

std::string heading_of_sizes(const Scaling& scaling) {
  return static_cast<char>(std::toupper(scaling.unit.front())) + scaling.unit.substr(1) + "s";
}

Answer scaling_answer(const Scaling& scaling, const Top& top) {
  const auto text = [&](Page& page) {
    print_opening(scaling, page);
    plot_speedups(scaling, page);
    print_factors(scaling, page);
    print_ledgers(scaling, page);
  };
  const auto row = [](Fields& fields, const ScalingSize& size) {
    describe_size(fields, size);
    for (const Cause cause : all_causes) fields.field(fmt::format("{}_ns", name_of(cause)), size.ledger[cause]);
  };
  return {text, [&](JsonWriter& json) { write_scaling(scaling, top.in_data(), json); },
          table_of(scaling.sizes, Top::all, row)};
}

}  // namespace ranksight
