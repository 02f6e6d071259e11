#include "probe/tables/listings.hpp"

#include <algorithm>
#include <charconv>

namespace ranksight::probe {
namespace {

// Whatever the program's locale is.
std::string decimal(double number, int decimals) {
  std::array<char, 400> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed, decimals).ptr};
}

std::string seconds_text(double seconds) { return decimal(seconds, 6); }
double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

template <class Key>
std::vector<const std::pair<const std::string, RoutineFigures>*> by_falling(const Summary& summary, Key key) {
  std::vector<const std::pair<const std::string, RoutineFigures>*> order;
  order.reserve(summary.routines.size());
  for (const auto& entry : summary.routines) order.push_back(&entry);
  std::ranges::stable_sort(order, std::greater(), [&](const auto* entry) { return key(entry->second); });
  return order;
}

Listing time_listing(const Summary& summary, std::string id, std::string title, Times RoutineFigures::* which) {
  Listing listing{std::move(id),
                  std::move(title),
                  {"Calls per rank", "Mean s", "%", "Min s", "on rank", "Max s", "on rank", "CPU s", "CPU %",
                   "Min CPU s", "on rank", "Max CPU s", "on rank", "Speed-up"}};
  const double longest = summary.run.wall.max;
  for (const auto* entry : by_falling(summary, [&](const RoutineFigures& one) { return (one.*which).wall.sum; })) {
    const auto& [wall, cpu] = entry->second.*which;
    const double mean = wall.sum / summary.ranks;
    listing.rows.push_back(
        {entry->first,
         {decimal(entry->second.calls / summary.ranks, 1), seconds_text(mean), decimal(100 * ratio(mean, longest), 1),
          seconds_text(wall.min), std::to_string(wall.min_rank), seconds_text(wall.max), std::to_string(wall.max_rank),
          seconds_text(cpu.sum), decimal(100 * ratio(cpu.sum, summary.run.cpu.sum), 1), seconds_text(cpu.min),
          std::to_string(cpu.min_rank), seconds_text(cpu.max), std::to_string(cpu.max_rank),
          decimal(ratio(cpu.sum, mean), 2)}});
  }
  listing.total.resize(listing.headings.size());
  listing.total[1] = seconds_text(longest);
  listing.total[7] = seconds_text(summary.run.cpu.sum);
  listing.total.back() = decimal(ratio(summary.run.cpu.sum, longest), 2);
  return listing;
}

}  // namespace

std::vector<Listing> listings_of(const Summary& summary, const TableStyle& style) {
  std::vector<Listing> all = {
      time_listing(summary, "local", "Local time: while the routine is innermost", &RoutineFigures::local),
      time_listing(summary, "overall", "Overall time: with all that it calls", &RoutineFigures::overall)};
  if (!style.has_memory) return all;
  Listing& memory =
      all.emplace_back(Listing{"memory", "Peak heap", {"Most on a rank, KiB", "Sum over ranks, KiB", "Mean, KiB"}});
  for (const auto* entry : by_falling(summary, [](const RoutineFigures& one) { return one.heap.max; })) {
    const RankSpread& heap = entry->second.heap;
    memory.rows.push_back({entry->first,
                           {decimal(heap.max, 0), decimal(heap.sum, 0),
                            std::to_string(static_cast<long long>(heap.sum) / summary.ranks)}});
  }
  return all;
}

Cells cost_cells(const Summary& summary) {
  const RankSpread& cost = summary.cost;
  const double mean = cost.sum / summary.ranks;
  return {"",
          seconds_text(mean),
          decimal(100 * ratio(mean, summary.run.wall.max), 1),
          seconds_text(cost.min),
          std::to_string(cost.min_rank),
          seconds_text(cost.max),
          std::to_string(cost.max_rank)};
}

std::vector<std::string> remarks_on(const Summary& summary) {
  std::vector<std::string> remarks = {std::to_string(summary.ranks) + (summary.ranks == 1 ? " rank" : " ranks") +
                                      ". Timing itself took " + seconds_text(summary.cost.sum / summary.ranks) +
                                      " s a rank, and at most " + seconds_text(summary.cost.max) +
                                      " s. That is not included in the times below."};
  for (const auto& [text, count] : summary.repairs)
    remarks.push_back("Warning: " + text + (count > 1 ? " (" + std::to_string(count) + " times)." : "."));
  return remarks;
}

}  // namespace ranksight::probe
