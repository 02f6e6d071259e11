#include "read/perfetto/events/flows.hpp"

#include "read/gpu_rows.hpp"

namespace ranksight::perfetto {

Flows::Flows(Reading& reading, LaneSorter& sorter, std::size_t file)
    : needs_(reading.needs),
      sorter_(sorter),
      file_(file),
      stops_(reading.workspace, reading.workspace.memory / 16 / worker_count()) {}

void Flows::finish() {
  constexpr std::size_t rows_at_once = 1024;
  stops_.seal();
  std::uint64_t flows = 0;
  bool is_open = false;
  for (auto cursor = stops_.drain(0); cursor.current();) {
    const FlowStop stop = *cursor.current();
    cursor.advance();
    const FlowStop* const next = cursor.current();
    const bool goes_on = next != nullptr && next->id == stop.id && stop.id != 0 && !stop.is_last;
    add_rows(stop, goes_on && next->is_gpu_work);
    if (needs_.annotations && (is_open || goes_on)) {
      if (!is_open) ++flows;
      const AnnotationKind later = goes_on ? AnnotationKind::flow_step : AnnotationKind::flow_end;
      arrows_.push_back(
          {stop.lane,
           {stop.time, stop.time, is_open ? later : AnnotationKind::flow_start, (file_ << 40U) + flows, "flow"}});
    }
    is_open = goes_on;
    if (rows_.size() + arrows_.size() >= rows_at_once) flush();
  }
  flush();
}

void Flows::add_rows(const FlowStop& stop, bool leads_to_gpu) {
  if (stop.is_gpu_work) {
    rows_.push_back(launched_row(stop.lane, stop.time, stop.id, stop.size));
  } else if (leads_to_gpu) {
    rows_.push_back(launch_row(stop.lane, stop.time, stop.id));
  }
}

void Flows::flush() {
  sorter_.add({}, rows_);
  sorter_.annotate(arrows_);
  rows_.clear();
  arrows_.clear();
}

}  // namespace ranksight::perfetto
