#include "views/find.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

// To the nanosecond, so that it can be given to --at or --from.
std::string exact_seconds(Time time) { return fmt::format("{}.{:09}s", time / 1'000'000'000, time % 1'000'000'000); }

void print_found(const Occurrences& found, const Trace& trace, Page& page) {
  const Tally& lengths = found.lengths;
  if (lengths.count == 0) {
    page.paragraph("No occurrences.");
    return;
  }
  page.heading(counted(lengths.count, "occurrence"),
               fmt::format("{} in all; {} to {}, mean {}", duration_text(lengths.total), duration_text(lengths.min),
                           duration_text(lengths.max), duration_text(rounded_mean(lengths.total, lengths.count))));
  TextTable table(
      {{"Begin"}, {"Length"}, {"", ColumnKind::bar, 1}, {"Rank"}, {"Thread"}, {"Function", ColumnKind::name}});
  for (const Occurrence& one : found.earliest) {
    const Function& function = trace.functions[one.function];
    table.add({exact_seconds(one.begin),
               duration_text(one.end - one.begin),
               {share(one.end - one.begin, lengths.max), ink_of(function.role.category)},
               std::to_string(trace.lanes[one.lane].rank),
               std::to_string(trace.lanes[one.lane].thread),
               function.name});
  }
  table.print(page);
  page.note_rows_left_out(found.earliest.size(), lengths.count, "occurrence");
  if (lengths.count == 1) return;
  page.paragraph(fmt::format("The longest is on rank {}, from {} until {}.", trace.lanes[found.longest.lane].rank,
                             exact_seconds(found.longest.begin), exact_seconds(found.longest.end)));
}

}  // namespace

Answer find_answer(const Occurrences& found, const Trace& trace) {
  const Table occurrences = table_of(found.earliest, Top::all, [&](Fields& fields, const Occurrence& one) {
    fields.field("lane", raw(one.lane));
    fields.field("rank", found.earliest.empty() ? 0 : trace.lanes[one.lane].rank);
    fields.field("begin_ns", one.begin);
    fields.field("end_ns", one.end);
    fields.field("name", trace.functions[one.function].name);
  });
  return {[&](Page& page) { print_found(found, trace, page); },
          [&, occurrences](JsonWriter& json) {
            json.field("count", found.lengths.count);
            json.table("occurrences", occurrences);
          },
          occurrences};
}

}  // namespace ranksight
