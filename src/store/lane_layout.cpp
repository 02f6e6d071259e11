#include "store/lane_layout.hpp"

namespace ranksight {

void LaneLayout::write(ByteWriter& out) const {
  for (const std::uint64_t count : {steps, counts.calls, counts.samples, counts.messages, counts.gets, counts.puts}) {
    out.varint(count);
  }
  for (const Stretch& table : {body, block_times, block_places, overlaps, transfers, annotations}) table.write(out);
  out.varint(summaries.size());
  for (const Stretch& tier : summaries) tier.write(out);
}

LaneLayout LaneLayout::read(ByteReader& in) {
  constexpr std::size_t most_tiers = 12;
  LaneLayout layout;
  layout.steps = in.below<std::uint64_t>(std::uint64_t{1} << 56U);
  layout.counts = {in.varint(), in.varint(), in.varint(), in.varint(), in.varint()};
  for (Stretch* table : {&layout.body, &layout.block_times, &layout.block_places, &layout.overlaps, &layout.transfers,
                         &layout.annotations}) {
    *table = Stretch::read(in);
  }
  layout.summaries.resize(in.below<std::size_t>(most_tiers + 1));
  for (Stretch& tier : layout.summaries) tier = Stretch::read(in);
  return layout;
}

void RowBlock::write(ByteWriter& out) const {
  bytes.write(out);
  out.little(extent.first);
  out.little(extent.last);
}

RowBlock RowBlock::read(ByteReader& in) { return {Stretch::read(in), {in.little<Time>(), in.little<Time>()}}; }

}  // namespace ranksight
