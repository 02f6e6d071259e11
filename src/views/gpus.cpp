#include "views/gpus.hpp"

#include "base/units.hpp"
#include "render/text_table.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

std::string time_if_any(Int128 time) { return time == 0 ? "" : duration_text(time); }

template <class Row>
std::span<const Row> first_of(const std::vector<Row>& rows, std::size_t most) {
  return std::span(rows).first(std::min(most, rows.size()));
}

void print_uses(const std::vector<GpuUse>& gpus, std::size_t most, Page& page) {
  page.heading("GPUs", "each from its first kernel to its last");
  TextTable table({{"Rank"}, {"GPU"}, {"Busy"}, {"", ColumnKind::bar}, {"Idle"}, {"Communication"}, {"Not hidden"}});
  for (const GpuUse& gpu : first_of(gpus, most)) {
    table.add({std::to_string(gpu.rank),
               std::to_string(gpu.device),
               duration_text(gpu.busy),
               {share(gpu.busy, gpu.busy + gpu.idle), Ink::blue},
               duration_text(gpu.idle),
               time_if_any(gpu.communication),
               gpu.communication == 0 ? "" : duration_text(gpu.exposed_communication)});
  }
  table.print(page);
  page.note_rows_left_out(most, gpus.size(), "GPU");
}

void print_kernel_shares(const std::vector<KernelShare>& rows, const char* column, std::size_t most, Page& page) {
  if (rows.empty()) return;
  TextTable table({{column, ColumnKind::name}, {"Launches"}, {"Time"}, {"Share"}, {"", ColumnKind::bar, 1}});
  const Int128 all = time_of_all(rows);
  for (const KernelShare& row : first_of(rows, most)) {
    table.add({row.name,
               count_text(row.launches),
               duration_text(row.time),
               percent_text(share(row.time, all)),
               {share(row.time, all), Ink::blue}});
  }
  page.raw_line("");
  table.print(page);
  page.note_rows_left_out(most, rows.size(), "row");
}

void print_collectives(const std::vector<CollectiveUse>& rows, std::size_t most, Page& page) {
  if (rows.empty()) return;
  TextTable table({{"Communication", ColumnKind::name},
                   {"Calls", ColumnKind::number, 2},
                   {"Bytes", ColumnKind::number, 1},
                   {"Waiting"},
                   {"Moving data"},
                   {"Not hidden"},
                   {"Bus bandwidth"}});
  for (const CollectiveUse& row : first_of(rows, most)) {
    const std::optional<double> bandwidth = row.bus_bandwidth();
    table.add({row.name, count_text(row.calls), row.bytes == 0 ? "" : size_text(row.bytes), time_if_any(row.waiting),
               duration_text(row.moving), duration_text(row.exposed_waiting + row.exposed_moving),
               bandwidth ? bandwidth_text(*bandwidth) : ""});
  }
  page.raw_line("");
  table.print(page);
  page.note_rows_left_out(most, rows.size(), "row");
}

}  // namespace

Int128 time_of_all(std::span<const KernelShare> rows) {
  Int128 all = 0;
  for (const KernelShare& row : rows) all += row.time;
  return all;
}

void print_gpus(const GpuTables& tables, const Top& top, Page& page) {
  if (tables.gpus.empty()) return;
  print_uses(tables.gpus, top.in_text(8), page);
  print_kernel_shares(tables.classes, "Class of kernel", top.in_text(6), page);
  print_kernel_shares(tables.operators, "Launched by", top.in_text(6), page);
  print_collectives(tables.collectives, top.in_text(5), page);
}

void write_gpus(const GpuTables& tables, std::size_t most, JsonWriter& json) {
  json.table("gpus", table_of(tables.gpus, most, [](Fields& fields, const GpuUse& gpu) {
               fields.field("rank", gpu.rank);
               fields.field("device", gpu.device);
               fields.field("busy_ns", gpu.busy);
               fields.field("idle_ns", gpu.idle);
               fields.field("communication_ns", gpu.communication);
               fields.field("exposed_communication_ns", gpu.exposed_communication);
               fields.field("exposed_copies_ns", gpu.exposed_copies);
             }));
  const auto describe = [](Fields& fields, const KernelShare& row) {
    fields.field("name", row.name);
    fields.field("launches", row.launches);
    fields.field("time_ns", row.time);
  };
  json.table("gpu_classes", table_of(tables.classes, most, describe));
  json.table("gpu_operators", table_of(tables.operators, most, describe));
  json.table("gpu_communication", table_of(tables.collectives, most, [](Fields& fields, const CollectiveUse& row) {
               fields.field("name", row.name);
               fields.field("calls", row.calls);
               fields.field("unmatched_calls", row.unfollowed);
               fields.field("bytes", known_if(row.bytes > 0, row.bytes));
               fields.field("waiting_ns", row.waiting);
               fields.field("moving_ns", row.moving);
               fields.field("exposed_waiting_ns", row.exposed_waiting);
               fields.field("exposed_moving_ns", row.exposed_moving);
               fields.field("bus_bandwidth", row.bus_bandwidth());
             }));
}

}  // namespace ranksight
