#include "apps/compat/gasnet_trace/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace ranksight::gasnet_trace {
namespace {

// Where a site comes among a report's sites, and its file among their files.
struct SiteOrder {
  std::uint32_t site = 0;
  std::uint32_t file = 0;
};

// By SiteId. Lists the files as it goes. Texts are compared once per file, not once per comparison of sites.
std::vector<SiteOrder> order_sites(const std::vector<Part>& parts, const SiteTable& sites,
                                   std::vector<std::string_view>& files) {
  std::vector<bool> used(sites.size());
  for (const Part& part : parts) used[part.site_order] = true;
  using Lines = std::vector<std::pair<std::uint64_t, SiteId>>;
  std::map<std::string_view, Lines> by_file;
  TextMap<Lines*> known;
  for (std::uint32_t id = 0; id < sites.size(); ++id) {
    if (!used[id]) continue;
    const Site& site = sites[SiteId{id}];
    known.get(site.file, [&] { return &by_file[site.file]; })->emplace_back(site.line, SiteId{id});
  }
  std::vector<SiteOrder> order(sites.size());
  std::uint32_t next = 0;
  for (auto& [file, lines] : by_file) {
    std::ranges::sort(lines);
    for (const auto& [line, id] : lines) order[raw(id)] = {next++, static_cast<std::uint32_t>(files.size())};
    files.push_back(file);
  }
  return order;
}

// As their names sort, so that rows are usually in the default order as soon as they are made.
std::uint32_t type_order(TransferType type) {
  constexpr std::array by_name = {TransferType::global, TransferType::local, TransferType::notify_wait,
                                  TransferType::single, TransferType::wait};
  return static_cast<std::uint32_t>(std::ranges::find(by_name, type) - by_name.begin());
}

std::partial_ordering compare_types(const Row& one, const Row& other) {
  if (one.type != other.type) return type_order(one.type) <=> type_order(other.type);
  return one.peer != other.peer ? one.type_text() <=> other.type_text() : one.site->detail <=> other.site->detail;
}

std::partial_ordering compare_rows(const Row& one, const Row& other, SortKey key) {
  switch (key) {
    case SortKey::total:
      return other.tally.total <=> one.tally.total;
    case SortKey::average:
      return mean_of(other.tally) <=> mean_of(one.tally);
    case SortKey::min:
      return other.tally.min <=> one.tally.min;
    case SortKey::max:
      return other.tally.max <=> one.tally.max;
    case SortKey::calls:
      return other.tally.count <=> one.tally.count;
    case SortKey::type:
      return compare_types(one, other);
    case SortKey::source:
      break;
  }
  return one.file != other.file ? one.file <=> other.file : one.site->line <=> other.site->line;
}

void sort_rows(std::vector<Row>& rows, std::vector<SortKey> keys) {
  keys.insert(keys.end(), {SortKey::source, SortKey::type});
  const auto before = [&](const Row& one, const Row& other) {
    for (const SortKey key : keys) {
      if (const std::partial_ordering order = compare_rows(one, other, key); std::is_neq(order)) {
        return std::is_lt(order);
      }
    }
    return false;
  };
  if (!std::ranges::is_sorted(rows, before)) std::ranges::sort(rows, before);
}

Tally weighted(const SiteRow& sums, const Summary& summary) {
  Tally tally = sums.tally;
  const std::uint64_t weight = sums.operation == Operation::barrier ? summary.weight_of(sums.rank) : 1;
  tally.total *= weight;
  tally.count *= weight;
  return tally;
}

std::string thread_range(Rank node, const Summary& summary) {
  Extent range;
  if (const auto threads = summary.facts.threads.find(node); threads != summary.facts.threads.end()) {
    for (const auto& [id, number] : threads->second) range.cover(number);
  } else {
    const LaneTable& lanes = summary.trace.lanes;
    for (const LaneId lane : lanes.lanes_at(lanes.position_of(node))) range.cover(lanes[lane].thread);
  }
  return fmt::format("{}..{}", range.first, range.last);
}

}  // namespace

std::uint64_t Summary::weight_of(Rank node) const {
  const auto threads = facts.threads.find(node);
  return threads == facts.threads.end() ? 1 : threads->second.size();
}

std::string Row::type_text() const {
  std::string text(name_of(type));
  if (peer != no_rank) text.append("@").append(std::to_string(peer));
  return text;
}

Table::Table(const Summary& summary, const Options& options, Operation operation) {
  for (const SiteRow& sums : summary.sites.rows) {
    if (sums.operation != operation || std::ranges::count(options.filtered, sums.type) > 0) continue;
    parts.push_back({raw(sums.site), type_order(sums.type), &sums});
  }
  const std::vector<SiteOrder> order = order_sites(parts, summary.trace.sites, files);
  for (Part& part : parts) part.site_order = order[part.site_order].site;
  const auto before = [&](const Part& one, const Part& other) {
    const std::uint64_t left = pack(one.site_order, one.type_order);
    const std::uint64_t right = pack(other.site_order, other.type_order);
    return left != right ? left < right : options.by_peer && one.sums->peer < other.sums->peer;
  };
  std::ranges::sort(parts, before);

  rows.reserve(parts.size());
  for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
    if (parts.end() - first > 16) {  // the sums lie in no order
      __builtin_prefetch(first[16].sums);
      __builtin_prefetch(&first[16].sums->tally.max);
    }
    const SiteRow& sums = *first->sums;
    Tally tally;
    for (; end != parts.end() && !before(*first, *end); ++end) tally.merge(weighted(*end->sums, summary));
    rows.push_back(
        {tally, &summary.trace.sites[sums.site], order[raw(sums.site)].file, sums.peer, {first, end}, sums.type});
  }
  sort_rows(rows, options.sort);
}

std::vector<Share> shares_of(const Row& row, const Summary& summary) {
  std::map<std::string, Share> by_id;  // as text, so 10 comes before 2
  for (const Part& part : row.parts) {
    const SiteRow& sums = *part.sums;
    const bool by_node = sums.operation == Operation::barrier || sums.operation == Operation::allocation;
    const Lane* const lane = by_node ? nullptr : &summary.trace.lanes[*sums.lane];
    Share& one = by_id[lane ? lane->name : std::to_string(sums.rank)];
    one.tally.merge(sums.tally);
    if (!one.name.empty()) continue;
    const std::int64_t number = lane ? lane->thread : sums.rank;
    one.name = sums.operation == Operation::barrier ? thread_range(sums.rank, summary) : std::to_string(number);
  }
  std::vector<Share> shares;
  shares.reserve(by_id.size());
  for (auto& [id, one] : by_id) shares.push_back(std::move(one));
  return shares;
}

double mean_of(const Tally& tally) { return share(tally.total, tally.count); }

}  // namespace ranksight::gasnet_trace
