#include "views/imbalance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/units.hpp"
#include "model/recorded.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

void print_loads(std::vector<RankLoad> loads, std::size_t most, Page& page) {
  const auto recorded = [](const RankLoad& load) { return load.working() + load.cooperating(); };
  const Time longest = recorded(std::ranges::max(loads, {}, recorded));
  if (longest == 0) return;
  const bool work_recorded = std::ranges::any_of(loads, [](const RankLoad& load) { return load.working() > 0; });
  const std::size_t count = loads.size();
  if (count > most) {
    // A rank that waits little is the busiest even where the trace does not show its work.
    std::ranges::stable_sort(loads, std::greater(),
                             [](const RankLoad& load) { return std::pair(load.working(), -load.cooperating()); });
    loads.erase(loads.begin() + static_cast<std::ptrdiff_t>((most + 1) / 2),
                loads.end() - static_cast<std::ptrdiff_t>(most / 2));
  }
  page.heading("Ranks", count > most ? fmt::format("main threads: the most and the least busy of {}", count_text(count))
                                     : "main threads");
  std::vector<Column> columns = {{"Rank"}, {"Communicating"}, {"", ColumnKind::bar}};
  if (work_recorded) columns.insert(columns.begin() + 1, {{"Working"}, {"", ColumnKind::bar}});
  TextTable table(columns);
  for (const RankLoad& load : loads) {
    std::vector<Cell> cells = {std::to_string(load.rank),
                               duration_text(load.cooperating()),
                               {share(load.cooperating(), longest), ink_of(Category::communication)}};
    if (work_recorded) {
      cells.insert(cells.begin() + 1,
                   {duration_text(load.working()), {share(load.working(), longest), ink_of(Category::compute)}});
    }
    table.add(cells);
  }
  table.print(page);
}

void print_uneven_functions(const std::vector<ProfileRow>& uneven, const Trace& trace, std::size_t most, Page& page) {
  page.heading("Imbalance", "work that some rank has more of than the mean");
  TextTable table({{"Function", ColumnKind::name}, {"Mean"}, {"Max"}, {"On rank"}, {"Max/mean"}, {"Excess"}});
  const std::size_t shown = std::min(most, uneven.size());
  for (const ProfileRow& row : std::span(uneven).first(shown)) {
    const Spread& time = row.exclusive;
    table.add({row.function_in(trace).name, duration_text(time.mean), duration_text(time.max),
               std::to_string(time.max_rank), fmt::format("{:.2f}x", share(time.max, time.mean)),
               duration_text(excess_of(row))});
  }
  table.print(page);
  page.note_rows_left_out(shown, uneven.size(), "function");
}

}  // namespace

void print_imbalance(const Profile& profile, const Trace& trace, std::size_t most, Page& page) {
  if (profile.loads.size() < 2 || trace.format == dump_format) return;
  print_loads(profile.loads, most, page);
  const std::vector<ProfileRow> uneven = imbalanced_functions(profile, trace);
  if (!uneven.empty()) print_uneven_functions(uneven, trace, most, page);
}

Table imbalance_table(const std::vector<ProfileRow>& uneven, const Trace& trace, std::size_t most) {
  return table_of(uneven, most, [&](Fields& fields, const ProfileRow& row) {
    fields.field("name", row.function_in(trace).name);
    fields.field("mean_ns", row.exclusive.mean);
    fields.field("max_ns", row.exclusive.max);
    fields.field("max_rank", rank_or_null(row.exclusive.max_rank));
    fields.field("excess_ns", excess_of(row));
  });
}

}  // namespace ranksight
