#include "store/lane_encoder.hpp"

#include "store/step_block.hpp"

namespace ranksight {
namespace {

// A summary with more entries than this share of its steps would cost more room than it saves time.
constexpr std::uint64_t least_steps_per_entry = 16;

}  // namespace

LaneEncoder::Tier& LaneEncoder::tier(std::size_t level) {
  if (level == tiers_.size()) tiers_.emplace_back().totals.allow(ids_.context_count());
  return tiers_[level];
}

void LaneEncoder::add_steps(std::span<const Step> steps) {
  // A step's time belongs to the summary that the step is in, so a summary closes only when the next step is known.
  if (layout_.steps > 0) tier(0).totals[raw(latest_.context)].time += steps.front().time - latest_.time;
  for (std::size_t level = 0; tier(level).members == summary_fan; ++level) close_summary(level, true);

  Tier& lowest = tier(0);
  steps_.resize(steps.size());
  for (std::size_t at = 0; at < steps.size();) {
    // Samples come in runs of one context, which need only one look-up.
    const Step first = steps[at];
    const ContextId context = ids_.of(first.context);
    const std::size_t begin = at;
    for (Step* const stored = steps_.data();
         at < steps.size() && steps[at].context == first.context && steps[at].kind == first.kind; ++at) {
      stored[at] = {steps[at].time, context, first.kind};
    }
    PathTotal& total = lowest.totals[raw(context)];
    total.time += steps[std::min(at, steps.size() - 1)].time - first.time;
    total.calls += first.kind == StepKind::enter ? at - begin : 0;
    total.samples += first.kind == StepKind::sample ? at - begin : 0;
  }
  latest_ = steps_.back();
  ++lowest.members;
  lowest.steps += steps.size();
  layout_.steps += steps.size();

  bytes_.clear();
  encode_steps(steps_, bytes_);
  const Stretch place = out_->append(bytes_);
  ByteWriter(block_times_).little(steps.front().time);
  ByteWriter(block_places_).little(place.offset * block_place_unit + place.size);
}

void LaneEncoder::close_summary(std::size_t level, bool pass_up) {
  Tier& closing = tier(level);
  const std::span<std::uint32_t> contexts = closing.totals.keys();
  bytes_.clear();
  if (contexts.size() * least_steps_per_entry <= closing.steps) {
    std::ranges::sort(contexts);
    ByteWriter out(bytes_);
    for (std::uint32_t before = 0; const std::uint32_t context : contexts) {
      const PathTotal& total = closing.totals[context];
      for (const std::uint64_t number :
           {std::uint64_t{context - before}, static_cast<std::uint64_t>(total.time), total.calls, total.samples}) {
        out.varint(number);
      }
      before = context;
    }
  }
  const Stretch place = out_->append(bytes_);
  ByteWriter(closing.table).little(place.offset);
  ByteWriter(closing.table).little(place.size);

  for (const std::uint32_t context : contexts) {
    const PathTotal& total = closing.totals[context];
    if (level == 0) layout_.counts.add({.totals = {&total, 1}});
    if (!pass_up) continue;
    PathTotal& above = tier(level + 1).totals[context];
    above.time += total.time;
    above.calls += total.calls;
    above.samples += total.samples;
  }
  if (pass_up) {
    ++tier(level + 1).members;
    tier(level + 1).steps += closing.steps;
  }
  closing.totals.clear();
  closing.members = closing.steps = 0;
}

template <class Row>
void LaneEncoder::close_block(RowColumn<Row>& column) {
  const std::string& bytes = column.block.bytes();
  if (bytes.empty()) return;
  ByteWriter out(column.table);
  RowBlock{out_->append(std::is_same_v<Row, Annotation> ? compressed(bytes) : bytes), column.block.extent()}.write(out);
  column.block.clear();
}

template <class Row>
void LaneEncoder::add_rows(std::span<const Row> rows, RowColumn<Row>& column) {
  for (Row row : rows) {
    if constexpr (!std::is_same_v<Row, Annotation>) row.context = ids_.of(row.context);
    if constexpr (std::is_same_v<Row, Transfer>) row.site = ids_.of(row.site);
    column.block.add(row);
    if (column.block.is_full()) close_block(column);
  }
}

template <class Row>
Stretch LaneEncoder::close_column(RowColumn<Row>& column) {
  close_block(column);
  return put(column.table);
}

Stretch LaneEncoder::put(std::string& table) {
  const Stretch place = out_->append(table);
  table.clear();
  return place;
}

LaneLayout LaneEncoder::encode(LaneId lane, SpillBuffer& out) {
  out_ = &out;
  layout_ = {};
  // One column at a time, so that the order of the blocks does not depend on how they were stashed.
  stash_.replay(lane, Stash::Column::steps, [&](const Batch& batch) { add_steps(batch.steps); });
  for (std::size_t level = 0; tier(level).members > 0; ++level) {
    close_summary(level, !tier(level).table.empty());
    layout_.summaries.push_back(put(tier(level).table));
  }
  layout_.block_times = put(block_times_);
  layout_.block_places = put(block_places_);
  stash_.replay(lane, Stash::Column::overlaps, [&](const Batch& batch) { add_rows(batch.overlaps, overlaps_); });
  layout_.overlaps = close_column(overlaps_);
  stash_.replay(lane, Stash::Column::transfers, [&](const Batch& batch) {
    layout_.counts.add(batch);
    add_rows(batch.transfers, transfers_);
  });
  layout_.transfers = close_column(transfers_);
  stash_.replay(lane, Stash::Column::annotations,
                [&](const Batch& batch) { add_rows(batch.annotations, annotations_); });
  layout_.annotations = close_column(annotations_);
  return layout_;
}

}  // namespace ranksight
