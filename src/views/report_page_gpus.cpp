#include "views/gpus.hpp"
#include "views/report_page_parts.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_kernel_rows = 16;

Html uses_html(std::vector<GpuUse> gpus) {
  if (gpus.size() > most_page_rows) std::ranges::stable_sort(gpus, std::greater(), &GpuUse::idle);
  HtmlTable table({{"Rank", ColumnKind::word},
                   {"GPU", ColumnKind::word},
                   {"Busy"},
                   {"", ColumnKind::bar},
                   {"Idle"},
                   {"Communication", ColumnKind::number, 1},
                   {"Not hidden"}});
  for (const GpuUse& gpu : first_rows(gpus)) {
    const Time all = gpu.busy + gpu.idle;
    const Time exposed = gpu.exposed_communication;
    table.add({rank_cell(gpu.rank), HtmlCell{std::to_string(gpu.device), gpu.device},
               amount_cell(gpu.busy, duration_text),
               bar_cell({{share(gpu.busy - exposed, all), "work"}, {share(exposed, all), "cooperation"}}),
               amount_cell(gpu.idle, duration_text), time_cell_unless_zero(gpu.communication),
               gpu.communication == 0 ? HtmlCell{} : amount_cell(exposed, duration_text)});
  }
  const Html legend =
      swatch({"class", "work"}, "Computing") + swatch({"class", "cooperation"}, "Communication not hidden");
  return tag("p", "note", "Each from its first kernel to its last.") + tag("ul", "legend", legend) +
         table.html(gpus.size(), "GPU");
}

Html kernel_shares_html(const std::vector<KernelShare>& rows, const char* column) {
  if (rows.empty()) return {};
  HtmlTable table(
      {{column, ColumnKind::name}, {"Launches", ColumnKind::number, 1}, {"Time"}, {"Share"}, {"", ColumnKind::bar}});
  const Int128 all = time_of_all(rows);
  for (const KernelShare& row : first_rows(rows, most_kernel_rows)) {
    table.add({name_cell(row.name), amount_cell(row.launches, count_text), amount_cell(row.time, duration_text),
               percent_cell(share(row.time, all)), bar_cell({{share(row.time, all), "work"}})});
  }
  return table.html(rows.size(), "row");
}

Html collectives_html(const std::vector<CollectiveUse>& rows) {
  if (rows.empty()) return {};
  HtmlTable table({{"Communication", ColumnKind::name},
                   {"Calls", ColumnKind::number, 1},
                   {"Bytes", ColumnKind::number, 1},
                   {"Waiting"},
                   {"Moving data"},
                   {"Not hidden"},
                   {"Bus bandwidth", ColumnKind::number, 1}});
  for (const CollectiveUse& row : first_rows(rows, most_kernel_rows)) {
    const std::optional<double> bandwidth = row.bus_bandwidth();
    table.add({name_cell(row.name), amount_cell(row.calls, count_text),
               row.bytes == 0 ? HtmlCell{} : amount_cell(row.bytes, size_text), time_cell_unless_zero(row.waiting),
               amount_cell(row.moving, duration_text),
               amount_cell(row.exposed_waiting + row.exposed_moving, duration_text),
               bandwidth ? HtmlCell{bandwidth_text(*bandwidth), static_cast<Int128>(*bandwidth)} : HtmlCell{}});
  }
  return table.html(rows.size(), "row");
}

}  // namespace

Html gpu_part(const Verdict& verdict) {
  const GpuTables& tables = verdict.gpu_tables;
  if (tables.gpus.empty()) return {};
  return uses_html(tables.gpus) + kernel_shares_html(tables.classes, "Class of kernel") +
         kernel_shares_html(tables.operators, "Launched by") + collectives_html(tables.collectives);
}

}  // namespace ranksight
