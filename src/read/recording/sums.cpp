#include "read/recording/sums.hpp"

#include <algorithm>

namespace ranksight::recording {
namespace {

std::uint64_t read_count(ByteReader& in) { return in.below<std::uint64_t>(std::uint64_t{1} << 48U); }
std::uint64_t read_amount(ByteReader& in) { return in.below<std::uint64_t>(std::uint64_t{1} << 56U); }
layout::Event read_kind(ByteReader& in) { return in.below<layout::Event>(static_cast<unsigned>(layout::last_event)); }

Hole read_hole(ByteReader& in, std::size_t paths) {
  Hole hole{in.varint(),
            in.varint(),
            in.varint(),
            in.varint(),
            in.varint(),
            in.below<std::size_t>(paths),
            in.below<std::size_t>(paths),
            in.varint() != 0,
            read_amount(in)};
  for (std::uint64_t left = in.varint(); left > 0; --left) hole.skipped.push_back(Skipped::read(in));
  for (std::uint64_t left = in.varint(), tick = hole.begin; left > 0; --left)
    hole.samples.push_back(RawSample::read(tick += in.varint(), in));
  return hole;
}

}  // namespace

Skipped Skipped::read(ByteReader& in) { return {read_kind(in), in.varint(), in.varint(), in.varint(), read_count(in)}; }

RawSample RawSample::read(std::uint64_t tick, ByteReader& in) {
  constexpr std::uint64_t longest = std::uint64_t{1} << 42U;
  return {tick, in.varint(), in.below<std::uint64_t>(longest), in.below<std::uint64_t>(longest), in.varint()};
}

StreamSums StreamSums::read(ByteReader in) {
  StreamSums sums{in.varint() != 0};
  for (std::uint64_t left = in.varint(); left > 0; --left)
    sums.paths.push_back({in.below<std::size_t>(sums.paths.size()), in.varint(), read_count(in), read_amount(in)});
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    Tally& bytes =
        sums.transfers
            .emplace_back(Transfers{in.below<std::size_t>(sums.paths.size()), read_kind(in), in.varint(), in.varint()})
            .bytes;
    const std::uint64_t count = read_count(in);
    bytes = {in.varint(), count, in.varint(), in.varint()};
  }
  for (std::uint64_t next = 0; !in.at_end(); next = sums.holes.back().next_block) {
    const Hole& hole = sums.holes.emplace_back(read_hole(in, sums.paths.size()));
    if (hole.first_block <= next || hole.next_block <= hole.first_block) throw Malformed("sums are out of order");
  }
  return sums;
}

std::vector<std::uint64_t> StreamSums::calls_on(std::size_t path) const {
  std::vector<std::uint64_t> calls;
  for (; path != 0; path = paths[path].parent) calls.push_back(paths[path].call);
  std::ranges::reverse(calls);
  return calls;
}

}  // namespace ranksight::recording
