#include "read/mpe/canvas.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace ranksight::mpe {

const Input& only_log(std::span<const Input> inputs) {
  if (inputs.size() > 1) {
    throw Error(fmt::format("{} and {} are separate logs, each of a whole run. Name one of them.", inputs[0].name(),
                            inputs[1].name()));
  }
  return inputs.front();
}

Legend state_legend(Trace& trace, std::string_view name, std::optional<std::uint32_t> colour, InfoLayout info) {
  const FunctionId id = trace.functions.intern(name);
  Function& function = trace.functions.edit(id);
  if (!function.colour) function.colour = colour;
  return {id, function.role.collective, function.name, std::move(info)};
}

LaneId Canvas::lane(Rank rank, std::int32_t thread) {
  const std::uint64_t key = pack(static_cast<std::uint32_t>(rank), static_cast<std::uint32_t>(thread));
  if (const auto found = lanes_.find(key); found != lanes_.end()) return found->second;
  return lanes_[key] = reading_.trace.lanes.add({.rank = rank, .thread = thread});
}

void Canvas::event(const Line& line, const Legend& legend, Time time, std::string_view info) {
  cover(line, time);
  if (reading_.needs.annotations) annotate(line, legend, AnnotationKind::instant, {time, time}, info);
}

void Canvas::transfer(const Transfer& transfer) {
  transfers_.push_back(transfer);
  if (transfers_.size() == batch_size) flush();
}

void Canvas::collective(const Line& line, const Legend& legend, Time begin, Time end) {
  if (line.communicator == no_communicator) return;
  transfer({.time = end,
            .began = begin,
            .lane = line.lane,
            .communicator = line.communicator,
            .operation = legend.collective == Collective::barrier ? Operation::barrier : Operation::collective,
            .collective = legend.collective});
}

void Canvas::annotate(const Line& line, const Legend& legend, AnnotationKind kind, Extent times,
                      std::string_view info) {
  const std::string values = legend.info.json(info);
  if (values.empty() && kind == AnnotationKind::details) return;
  const LaneAnnotation annotation{line.lane, {times.first, times.last, kind, 0, legend.name, values}};
  sorter_->annotate({&annotation, 1});
}

void Canvas::flush() {
  sorter_->add({states_.data(), state_count_}, transfers_);
  state_count_ = 0;
  transfers_.clear();
}

void Canvas::clear() {
  state_count_ = 0;
  transfers_.clear();
  sorter_ = std::make_unique<LaneSorter>(reading_);
}

void Canvas::gather_lanes() {
  flush();
  sorter_->gather_lanes();
}

void Canvas::write_lanes() {
  flush();
  sorter_->write_lanes();
}

}  // namespace ranksight::mpe
