#include "store/stored_lane.hpp"

#include "store/row_block.hpp"

namespace ranksight {

StoredLane::StoredLane(const Container& container, const LaneLayout& layout, const Trace& trace, LaneId id)
    : container_(&container), layout_(&layout), trace_(&trace), id_(id) {
  container.decoding([&] {
    block_times_ = layout.body.part(layout.block_times);
    block_places_ = layout.body.part(layout.block_places);
  });
}

std::uint64_t StoredLane::blocks_before(Time time) const {
  std::uint64_t low = 0;
  for (std::uint64_t count = block_count(); count > 0;) {
    const std::uint64_t half = count / 2;
    const bool before = block_time(low + half) < time;
    low += before ? half + 1 : 0;
    count = before ? count - half - 1 : half;
  }
  return low;
}

double StoredLane::position_of(Time time) const {
  const std::uint64_t blocks = blocks_before(time);
  if (blocks == 0) return 0;
  const std::uint64_t before = (blocks - 1) * block_steps;
  const Time begin = block_time(blocks - 1);
  const Time end = blocks < block_count() ? block_time(blocks) : trace_->lanes[id_].extent.last;
  const double part = time < end ? share(Int128{time} - begin, Int128{end} - begin) : 1;
  return static_cast<double>(before) +
         part * static_cast<double>(std::min<std::uint64_t>(block_steps, step_count() - before));
}

BlockRange StoredLane::blocks_of(const Window& window) const {
  return {std::max<std::uint64_t>(blocks_before(window.begin), 1) - 1, blocks_before(window.end)};
}

Stretch StoredLane::place_of(std::uint64_t block) const {
  const auto place = container_->item<std::uint64_t>(block_places_, block);
  return {place / block_place_unit, place % block_place_unit};
}

std::span<const Step> StoredLane::steps(std::uint64_t block, StepBuffer& buffer) const {
  const std::span<Step> steps(buffer.data(),
                              std::min<std::uint64_t>(block_steps, layout_->steps - block * block_steps));
  container_->decoding(
      [&] { decode_steps(bytes(place_of(block)), block_time(block), trace_->contexts.size(), steps); });
  return steps;
}

void StoredLane::release(const BlockRange& range) const {
  if (range.first >= range.last) return;
  const std::uint64_t begin = place_of(range.first).offset;
  container_->release({layout_->body.offset + begin, place_of(range.last - 1).offset - begin});
}

bool StoredLane::read_summary(std::size_t tier, std::uint64_t number, std::vector<PathTotal>& totals) const {
  totals.clear();
  container_->decoding([&] {
    const Stretch table = layout_->body.part(layout_->summaries[tier]);
    const Stretch place{container_->item<std::uint64_t>(table, 2 * number),
                        container_->item<std::uint64_t>(table, 2 * number + 1)};
    std::uint32_t context = 0;
    for (ByteReader in(bytes(place)); !in.at_end();) {
      context += in.below<std::uint32_t>(trace_->contexts.size() - context);
      totals.push_back({ContextId{context}, in.below<Time>(std::uint64_t{1} << 63U), in.varint(), in.varint()});
    }
  });
  return !totals.empty();
}

void StoredLane::traverse(const BlockRange& range,
                          const std::function<bool(const BlockRange&, std::span<const PathTotal>)>& take,
                          const std::function<void(std::uint64_t)>& visit) const {
  std::vector<PathTotal> totals;
  // The block after the longest summary that starts at `block` and is taken.
  const auto stride_from = [&](std::uint64_t block) {
    for (std::size_t tier = layout_->summaries.size(); tier-- > 0;) {
      const std::uint64_t length = std::uint64_t{summary_fan} << (tier * std::countr_zero(summary_fan));
      const BlockRange covered{block, std::min(block + length, block_count())};
      if (block % length != 0 || covered.last > range.last) continue;
      if (read_summary(tier, block / length, totals) && take(covered, totals)) return covered.last;
    }
    visit(block);
    return block + 1;
  };
  for (std::uint64_t block = range.first; block < range.last;) block = stride_from(block);
}

template <class Row>
std::vector<RowBlock> StoredLane::row_blocks(const Window& window) const {
  Stretch table = layout_->annotations;
  if (std::is_same_v<Row, Overlap>) table = layout_->overlaps;
  if (std::is_same_v<Row, Transfer>) table = layout_->transfers;
  std::vector<RowBlock> blocks;
  if (table.size == 0) return blocks;
  container_->decoding([&] {
    for (ByteReader in(bytes(table)); !in.at_end();) {
      const RowBlock block = RowBlock::read(in);
      if (block.extent.first < window.end && block.extent.last >= window.begin) blocks.push_back(block);
    }
  });
  return blocks;
}

template std::vector<RowBlock> StoredLane::row_blocks<Overlap>(const Window&) const;
template std::vector<RowBlock> StoredLane::row_blocks<Transfer>(const Window&) const;
template std::vector<RowBlock> StoredLane::row_blocks<Annotation>(const Window&) const;

void StoredLane::read(const RowBlock& block, std::vector<Overlap>& rows) const {
  container_->decoding([&] { decode_rows(bytes(block.bytes), rows); });
  for (const Overlap& row : rows) {
    if (raw(row.context) >= trace_->contexts.size()) container_->refuse("an id is out of range");
  }
}

void StoredLane::read(const RowBlock& block, std::vector<Transfer>& rows) const {
  container_->decoding([&] { decode_rows(bytes(block.bytes), rows); });
  for (Transfer& row : rows) {
    row.lane = id_;
    if (raw(row.context) >= trace_->contexts.size() || raw(row.site) >= trace_->sites.size()) {
      container_->refuse("an id is out of range");
    }
  }
}

void StoredLane::read(const RowBlock& block, std::vector<Annotation>& rows, std::string& storage) const {
  container_->decoding([&] {
    storage = decompressed(bytes(block.bytes));
    decode_rows(storage, rows);
  });
}

}  // namespace ranksight
