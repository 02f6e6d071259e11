#include "views/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/units.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

// The cells of a row that all profile tables share. A cell that says nothing of this input is empty.
class ProfileCells {
 public:
  ProfileCells(const Profile& profile, const Trace& trace)
      : profile_(profile),
        trace_(trace),
        rank_width_(profile.loads.empty() ? 1 : std::to_string(profile.loads.back().rank).size()) {}

  std::string calls(const ProfileRow& row) const {
    if (row.function_in(trace_).is_sampled()) return "sampled";
    return trace_.timeline == Timeline::sampled || row.is_gap() ? "" : count_text(row.calls);
  }
  std::string percent(const Spread& time) const { return percent_text(share(time.total, profile_.busy)); }
  Cell bar(const ProfileRow& row, const Spread& time) const {
    return {share(time.total, profile_.busy), ink_of(row.function_in(trace_).role.category)};
  }
  std::string mean(const Spread& time) const { return has_spread() ? duration_text(time.mean) : ""; }
  std::string min(const Spread& time) const { return on_rank(time.min, time.min_rank); }
  std::string max(const Spread& time) const { return on_rank(time.max, time.max_rank); }
  bool has_spread() const { return profile_.loads.size() > 1; }

 private:
  std::string on_rank(Int128 time, Rank rank) const {
    return has_spread() ? fmt::format("{} @{:<{}}", duration_text(time), rank, rank_width_) : "";
  }

  const Profile& profile_;
  const Trace& trace_;
  std::size_t rank_width_;
};

// `spread_first` keeps the spread on a narrow terminal, at the cost of the totals.
void print_flat(const Profile& profile, const Trace& trace, std::size_t most, bool spread_first, Page& page) {
  const ProfileCells cells(profile, trace);
  const bool totals_may_go = spread_first && cells.has_spread();
  page.heading("Functions",
               cells.has_spread() ? "by exclusive time; mean, min and max are per rank" : "by exclusive time");
  TextTable table({{"Function", ColumnKind::name},
                   {"Calls", ColumnKind::number, totals_may_go ? 4 : 0},
                   {"Inclusive", ColumnKind::number, totals_may_go ? 5 : 0},
                   {"Exclusive", ColumnKind::number, totals_may_go ? 2 : 0},
                   {"Share", ColumnKind::number, spread_first ? 0 : 1},
                   {"", ColumnKind::bar, 3},
                   {"Mean", ColumnKind::number, spread_first ? 0 : 2},
                   {"Min @rank"},
                   {"Max @rank"},
                   {"CPU", ColumnKind::number, 2},
                   {"Heap", ColumnKind::number, 2}});
  const std::size_t shown = std::min(most, profile.rows.size());
  for (const ProfileRow& row : std::span(profile.rows).first(shown)) {
    const Spread& time = row.exclusive;
    table.add({row.function_in(trace).name, cells.calls(row), duration_text(row.inclusive.total),
               duration_text(time.total), cells.percent(time), cells.bar(row, time), cells.mean(time), cells.min(time),
               cells.max(time), row.timed ? duration_text(row.timed->exclusive_cpu) : "",
               row.timed && row.timed->max_heap ? size_text(*row.timed->max_heap) : ""});
  }
  table.print(page);
  page.note_rows_left_out(shown, profile.rows.size(), "function");
}

// The `most` paths with the most inclusive time, each after its caller and before its lighter siblings.
std::vector<const ProfileRow*> heaviest_paths(const Profile& profile, const CallTree& contexts, std::size_t most) {
  std::vector<const ProfileRow*> chosen;
  chosen.reserve(profile.rows.size());
  for (const ProfileRow& row : profile.rows) chosen.push_back(&row);
  std::ranges::stable_sort(chosen, {}, [&](const ProfileRow* row) {
    return std::pair(-row->inclusive.total, contexts[row->context].depth);
  });
  chosen.resize(std::min(most, chosen.size()));

  std::map<ContextId, std::vector<const ProfileRow*>> callees;
  for (const ProfileRow* row : chosen) callees[row->context];
  for (const ProfileRow* row : chosen) {
    ContextId caller = contexts[row->context].parent;
    while (caller != ContextId::idle && !callees.contains(caller)) caller = contexts[caller].parent;
    callees[caller].push_back(row);
  }
  std::vector<const ProfileRow*> ordered;
  std::vector<const ProfileRow*> to_visit(callees[ContextId::idle].rbegin(), callees[ContextId::idle].rend());
  while (!to_visit.empty()) {
    ordered.push_back(to_visit.back());
    to_visit.pop_back();
    if (ordered.back()->is_gap()) continue;
    const std::vector<const ProfileRow*>& next = callees[ordered.back()->context];
    to_visit.insert(to_visit.end(), next.rbegin(), next.rend());
  }
  return ordered;
}

void print_tree(const Profile& profile, const Trace& trace, std::size_t most, Page& page) {
  constexpr std::size_t deepest_indent = 12;
  const ProfileCells cells(profile, trace);
  page.heading("Call paths",
               cells.has_spread() ? "by inclusive time; mean, min and max are per rank" : "by inclusive time");
  TextTable table({{"Function", ColumnKind::name},
                   {"Calls"},
                   {"Exclusive"},
                   {"Inclusive"},
                   {"Share", ColumnKind::number, 2},
                   {"", ColumnKind::bar, 4},
                   {"Mean", ColumnKind::number, 3},
                   {"Min @rank", ColumnKind::number, 1},
                   {"Max @rank"}});
  const std::vector<const ProfileRow*> rows = heaviest_paths(profile, trace.contexts, most);
  const bool shallow =
      std::ranges::all_of(rows, [&](const ProfileRow* row) { return trace.contexts[row->context].depth <= 7; });
  for (const ProfileRow* row : rows) {
    const std::size_t depth = row->is_gap() ? 1 : trace.contexts[row->context].depth;
    const std::string lead = depth <= deepest_indent ? std::string((depth - 1) * (shallow ? 2 : 1), ' ')
                                                     : fmt::format("{:>{}} ", depth, deepest_indent - 1);
    const Spread& time = row->inclusive;
    table.add({lead + row->function_in(trace).name, cells.calls(*row), duration_text(row->exclusive.total),
               duration_text(time.total), cells.percent(time), cells.bar(*row, time), cells.mean(time), cells.min(time),
               cells.max(time)});
  }
  table.print(page);
  page.note_rows_left_out(rows.size(), profile.rows.size(), "path");
}

}  // namespace

void describe_spread(Fields& fields, std::string_view name, const Spread& spread) {
  fields.begin_group(name);
  fields.field("mean_ns", spread.mean);
  fields.field("min_ns", spread.min);
  fields.field("min_rank", rank_or_null(spread.min_rank));
  fields.field("max_ns", spread.max);
  fields.field("max_rank", rank_or_null(spread.max_rank));
  fields.end_group();
}

Table profile_table(const Profile& profile, const Trace& trace, std::size_t most) {
  return table_of(profile.rows, most, [&](Fields& fields, const ProfileRow& row) {
    const Function& function = row.function_in(trace);
    fields.field("name", function.name);
    if (profile.tree) fields.field("path", row.path_in(trace));
    fields.field("calls", known_if(trace.timeline != Timeline::sampled && !function.is_sampled(), row.calls));
    fields.field("inclusive_ns", row.inclusive.total);
    fields.field("exclusive_ns", row.exclusive.total);
    describe_spread(fields, "inclusive", row.inclusive);
    describe_spread(fields, "exclusive", row.exclusive);
    const TimerFigures timed = row.timed.value_or(TimerFigures{});
    fields.field("inclusive_cpu_ns", known_if(row.timed.has_value(), timed.inclusive_cpu));
    fields.field("exclusive_cpu_ns", known_if(row.timed.has_value(), timed.exclusive_cpu));
    fields.field("max_heap_bytes", timed.max_heap);
    fields.field("category", name_of(function.role.category));
    fields.field("estimated", trace.timeline == Timeline::sampled || function.is_sampled());
    const Site& place = trace.sites[function.defined_at];
    fields.field("file", unless_empty(place.file));
    fields.field("line", known_if(place.line != 0, place.line));
  });
}

void print_top_functions(const Profile& profile, const Trace& trace, std::size_t most, Page& page) {
  print_flat(profile.without_labels(trace), trace, most, true, page);
}

Answer profile_answer(const Profile& profile, const Trace& trace, const Top& top) {
  const Table rows = profile_table(profile, trace, top.in_data());
  const auto text = [&](Page& page) {
    if (profile.rows.empty()) {
      page.paragraph("No calls or samples were recorded here.");
    } else if (profile.tree) {
      print_tree(profile.without_labels(trace), trace, top.in_text(40), page);
    } else {
      print_flat(profile.without_labels(trace), trace, top.in_text(20), false, page);
    }
  };
  return {text, [rows](JsonWriter& json) { json.table("rows", rows); }, rows};
}

}  // namespace ranksight
