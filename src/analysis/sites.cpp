#include "analysis/sites.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

namespace ranksight {
namespace {

constexpr std::uint32_t any_lane = std::numeric_limits<std::uint32_t>::max();

constexpr bool has_sites(Operation operation) { return operation <= Operation::allocation; }

void add_heap_figure(std::vector<HeapFigure>& sums, const HeapFigure& figure) {
  const auto sum = std::ranges::find(sums, figure.label, &HeapFigure::label);
  if (sum == sums.end()) {
    sums.push_back(figure);
  } else if (!figure.is_peak) {
    sum->bytes += figure.bytes;
    if (figure.objects) sum->objects = sum->objects.value_or(0) + *figure.objects;
  } else if (figure.bytes > sum->bytes) {
    *sum = figure;
  }
}

}  // namespace

inline SiteSums::Key SiteSums::key_of(const Transfer& transfer, bool by_lane) const {
  const bool by_context = transfer.site == SiteId::none;
  const bool is_barrier = transfer.operation == Operation::barrier;
  const std::uint32_t place = by_context ? raw(transfer.context) : raw(transfer.site);
  const std::uint32_t lane = by_lane || (is_barrier && question_.barriers_by_thread) ? raw(transfer.lane) : any_lane;
  const Rank peer = question_.by_peer && !is_barrier ? transfer.peer : no_rank;
  return {place, lane, peer, transfer.operation, transfer.type, by_context, transfer.internal && !question_.internal};
}

inline std::size_t SiteSums::home_of(const Key& key) const {
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(key);
  return mix_bits(mix_bits(words[0] + salt_) + words[1]) & (entries_.size() - 1);
}

inline Tally& SiteSums::tally_of(const Key& key, std::size_t home) {
  for (std::size_t at = home;; at = (at + 1) & (entries_.size() - 1)) {
    Entry& entry = entries_[at];
    if (entry.tally.count == 0) {
      entry.key = key;
      ++used_;
    }
    if (std::memcmp(&entry.key, &key, sizeof key) == 0) return entry.tally;
  }
}

void SiteSums::make_room(std::size_t keys) {
  if (4 * (used_ + keys) <= 3 * entries_.size()) return;
  const std::size_t size = std::bit_ceil(4 * (used_ + keys) / 3 + 1);
  const Entries old = std::exchange(entries_, Entries(size));
  used_ = 0;
  for (const Entry& entry : old) {
    if (entry.tally.count > 0) tally_of(entry.key, home_of(entry.key)) = entry.tally;
  }
}

void SiteSums::add_entry(const Entry& entry) {
  make_room(1);
  tally_of(entry.key, home_of(entry.key)).merge(entry.tally);
}

void SiteSums::add(const Batch& batch) {
  // A lane's rank and host may be known only at the end, so a selection is applied to the result.
  const bool by_lane = question_.by_thread || !question_.selection.is_everything();
  for (const auto& [row, amounts] : batch.sums) {
    if (has_sites(row.operation) && amounts.count > 0) add_entry({key_of(row, by_lane), amounts});
  }
  constexpr std::size_t block_size = 64;
  std::array<Key, block_size> keys{};
  std::array<std::size_t, block_size> homes{};
  for (std::size_t first = 0; first < batch.transfers.size(); first += block_size) {
    const auto block = batch.transfers.subspan(first, std::min(block_size, batch.transfers.size() - first));
    make_room(block.size());
    for (std::size_t at = 0; at < block.size(); ++at) keys[at] = key_of(block[at], by_lane);
    for (std::size_t at = 0; at < block.size(); ++at) {
      homes[at] = home_of(keys[at]);
      __builtin_prefetch(&entries_[homes[at]]);
      __builtin_prefetch(&entries_[(homes[at] + 1) & (entries_.size() - 1)]);
    }
    for (std::size_t at = 0; at < block.size(); ++at) {
      if (has_sites(block[at].operation)) tally_of(keys[at], homes[at]).add(block[at].amount());
    }
  }
}

void SiteSums::merge(const SiteSums& other) {
  for (const Entry& entry : other.entries_) {
    if (entry.tally.count > 0) add_entry(entry);
  }
}

void SiteSums::renumber(const IdMap& ids) {
  used_ = 0;
  Entries old = std::exchange(entries_, {});
  for (Entry& entry : old) {
    Key& key = entry.key;
    if (entry.tally.count == 0) continue;
    key.place = key.by_context ? raw(ids.of(ContextId{key.place})) : raw(ids.of(SiteId{key.place}));
    if (key.lane != any_lane) key.lane = raw(ids.of(LaneId{key.lane}));
    add_entry(entry);
  }
}

SiteSums SiteSums::selected() const {
  SiteSums sums(trace_, question_);
  for (Entry entry : entries_) {
    if (entry.tally.count == 0 || !question_.selection.includes(trace_.lanes[LaneId{entry.key.lane}])) continue;
    const bool is_barrier = entry.key.operation == Operation::barrier;
    if (!question_.by_thread && !(is_barrier && question_.barriers_by_thread)) entry.key.lane = any_lane;
    sums.add_entry(entry);
  }
  return sums;
}

Sites SiteSums::result() const {
  Sites sites = question_.selection.is_everything() ? transfer_rows() : selected().transfer_rows();
  add_allocations(sites);
  return sites;
}

Sites SiteSums::transfer_rows() const {
  Sites sites;
  sites.rows.reserve(used_);
  for (const auto& [key, tally] : entries_) {
    if (key.left_out || tally.count == 0) {
      sites.internal_left_out += tally.count;
      continue;
    }
    SiteRow& row = sites.rows.emplace_back(
        SiteRow{.operation = key.operation, .type = key.type, .peer = key.peer, .tally = tally});
    if (key.by_context) {
      row.context = ContextId{key.place};
    } else {
      row.site = SiteId{key.place};
    }
    if (key.lane == any_lane) continue;
    row.lane = LaneId{key.lane};
    row.rank = trace_.lanes[*row.lane].rank;
  }
  return sites;
}

void SiteSums::add_allocations(Sites& sites) const {
  std::map<std::pair<SiteId, Rank>, Tally> sums;
  for (const HeapReport& report : trace_.heaps) {
    if (!question_.selection.includes(report.rank, report.host)) continue;
    for (const HeapFigure& figure : report.figures) add_heap_figure(sites.heap, figure);
    for (const Allocations& objects : report.allocations) {
      if (objects.internal && !question_.internal) {
        sites.internal_left_out += objects.sizes.count;
      } else {
        sums[{objects.site, question_.by_thread ? report.rank : no_rank}].merge(objects.sizes);
      }
    }
  }
  for (const auto& [key, tally] : sums) {
    sites.rows.push_back({.operation = Operation::allocation, .site = key.first, .rank = key.second, .tally = tally});
  }
}

void sort_heaviest_first(std::vector<SiteRow>& rows, const Trace& trace) {
  const auto lane_number = [&](const SiteRow& row) { return row.lane ? trace.lanes[*row.lane].number : 0; };
  std::ranges::sort(rows, [&](const SiteRow& one, const SiteRow& other) {
    if (one.operation != other.operation) return one.operation < other.operation;
    if (one.tally.total != other.tally.total) return one.tally.total > other.tally.total;
    if (one.site != other.site) return trace.sites[one.site] < trace.sites[other.site];
    if (one.context != other.context) return trace.path(one.context) < trace.path(other.context);
    return std::tuple(one.type, one.rank, lane_number(one), one.peer) <
           std::tuple(other.type, other.rank, lane_number(other), other.peer);
  });
}

}  // namespace ranksight
