#include "fabric/links.hpp"

#include <array>

#include "base/statistics.hpp"

namespace ranksight {
namespace {

void take_out_host_faults(LogSquare& speeds, const HostLevels& hosts) {
  std::vector<const SlowHosts*> fault_of(speeds.size());
  for (const SlowHosts& slow : hosts.slow) {
    for (const std::size_t host : slow.members) fault_of[host] = &slow;
  }
  const auto drop_of = [&](const SlowHosts* slow) {
    if (!slow) return 0.0F;
    return slow->fault == HostFault::group ? hosts.usual - slow->level : LogSquare::unknown;
  };
  if (hosts.slow.empty()) return;
  parallel_for(speeds.size(), [&](std::size_t from) {
    for (std::size_t to = 0; to < speeds.size(); ++to) {
      if (fault_of[from] == fault_of[to]) continue;
      const float one = drop_of(fault_of[from]);
      const float other = drop_of(fault_of[to]);
      speeds.at(from, to) += std::isnan(one + other) ? LogSquare::unknown : std::max(one, other);
    }
  });
}

float middle_of(float one, float two, float three) {
  return std::max(std::min(one, two), std::min(std::max(one, two), three));
}

// The median of the three nearest known cells in one direction; the better of two. Steps wrap to past the edge.
[[gnu::noinline]] float searched_arm_speed(const LogSquare& speeds, std::size_t row, std::size_t column, int down,
                                           int right) {
  constexpr int reach = 6;
  std::array<float, 3> found{};
  std::size_t count = 0;
  for (int step = 0; step < reach && count < found.size(); ++step) {
    row += static_cast<std::size_t>(down);
    column += static_cast<std::size_t>(right);
    if (row >= speeds.size() || column >= speeds.size()) break;
    if (!std::isnan(speeds.at(row, column))) found[count++] = speeds.at(row, column);
  }
  if (count < 2) return count == 0 ? LogSquare::unknown : found[0];
  return count == 2 ? std::max(found[0], found[1]) : middle_of(found[0], found[1], found[2]);
}

// Nearly always, those are the three next cells.
float arm_speed(const LogSquare& speeds, std::size_t row, std::size_t column, int down, int right) {
  const auto moved = [](std::size_t place, int steps) { return place + static_cast<std::size_t>(steps); };
  if (moved(row, 3 * down) < speeds.size() && moved(column, 3 * right) < speeds.size()) {
    const auto cell = [&](int step) { return speeds.at(moved(row, step * down), moved(column, step * right)); };
    if (!std::isnan(cell(1) + cell(2) + cell(3))) return middle_of(cell(1), cell(2), cell(3));
  }
  return searched_arm_speed(speeds, row, column, down, right);
}

// Neighbouring hosts share switches, so the table is made of blocks of like speed. Even at a block's corner, two of a
// cell's four arms lie inside it, so the second slowest arm is never faster than the block.
[[gnu::flatten]] float local_speed(const LogSquare& speeds, std::size_t row, std::size_t column) {
  float lowest = std::numeric_limits<float>::infinity();
  float second = lowest;
  int count = 0;
  for (const float arm : {arm_speed(speeds, row, column, 0, -1), arm_speed(speeds, row, column, 0, 1),
                          arm_speed(speeds, row, column, -1, 0), arm_speed(speeds, row, column, 1, 0)}) {
    if (std::isnan(arm)) continue;
    ++count;
    second = std::min(second, std::max(lowest, arm));
    lowest = std::min(lowest, arm);
  }
  if (count < 2) return LogSquare::unknown;
  return count == 4 ? second : lowest;
}

class LinkFinder {
 public:
  explicit LinkFinder(const LogSquare& speeds)
      : size_(speeds.size()), local_(LogSquare::of(size_, [&](std::size_t from, std::size_t to) {
          return local_speed(speeds, from, to) - speeds.at(from, to);
        })) {
    const std::vector<float> own =
        sample_of_pairs(size_, [this](std::size_t a, std::size_t b) { return (own_drop(a, b) + own_drop(b, a)) / 2; });
    // As far out as chance goes once in five hundred fabrics.
    const double deviations = std::sqrt(2 * std::log(250.0 * static_cast<double>(size_ * size_)));
    least_drop_ = std::max(least_fabric_drop, median_of(own) + static_cast<float>(deviations * robust_deviation(own)));

    std::vector<float> drops = sample_of_pairs(size_, [this](std::size_t a, std::size_t b) { return local_.at(a, b); });
    std::ranges::sort(drops, std::greater());
    constexpr std::size_t rare = 100;
    if (drops.size() > 2) contention_ = drops[std::max<std::size_t>(2, drops.size() / rare)];
  }

  SlowLinks find() const {
    std::vector<SlowLink> both_ways;
    std::vector<SlowLink> one_way;
    for (std::size_t from = 0; from < size_; ++from) {
      for (std::size_t to = 0; to < size_; ++to) {
        if (local_.at(from, to) > least_fabric_drop) classify(from, to, both_ways, one_way);
      }
    }
    for (auto* const links : {&both_ways, &one_way}) std::ranges::stable_sort(*links, std::greater(), &SlowLink::drop);

    SlowLinks found;
    const std::size_t too_many = std::max<std::size_t>(8, size_ / 2);
    for (const SlowLink& link : both_ways) {
      const bool stands_out = both_ways.size() <= too_many || link.drop > both_ways[too_many].drop + least_fabric_drop;
      if (stands_out && is_no_coincidence(link, one_way)) {
        found.links.push_back(link);
      } else {
        ++found.congested;
      }
    }
    // One flow that shares a link loses half, so a one-sided fault must lose more, and far more than any other does.
    constexpr float halving = 0.6F;
    constexpr std::size_t few = 2;
    const float others = one_way.size() > few ? one_way[few].drop : 0;
    for (const SlowLink& link : one_way) {
      if (link.drop > others + std::max(halving, 2 * least_drop_)) found.links.push_back(link);
    }
    std::ranges::stable_sort(found.links, std::greater(), &SlowLink::drop);
    return found;
  }

 private:
  // What the next host's flow of the same round lost. It shares the uplinks, so that much is contention.
  float drop_beside(std::size_t from, std::size_t to, std::size_t step) const {
    for (int tries = 0; tries < 2; ++tries) {
      from = (from + step) % size_;
      to = (to + step) % size_;
      if (!std::isnan(local_.at(from, to))) return local_.at(from, to);
    }
    return 0;
  }

  float own_drop(std::size_t from, std::size_t to) const {
    return local_.at(from, to) - std::max({0.0F, drop_beside(from, to, 1), drop_beside(from, to, size_ - 1)});
  }

  void classify(std::size_t from, std::size_t to, std::vector<SlowLink>& both_ways,
                std::vector<SlowLink>& one_way) const {
    const float there = own_drop(from, to);
    const float back = own_drop(to, from);
    if (!(local_.at(to, from) > least_fabric_drop)) {
      if (there > least_fabric_drop) one_way.push_back({from, to, there, false});
      return;
    }
    const float drop = (local_.at(from, to) + local_.at(to, from)) / 2;
    // The flow between neighbours may be the only one of its round to leave a switch, so no other shows its contention.
    const bool is_alone = to == from + 1 || (from == 0 && to + 1 == size_);
    if (from < to && (there + back) / 2 > least_drop_ && (!is_alone || drop > contention_))
      both_ways.push_back({from, to, drop, true});
  }

  // Where many flows lose as much one way, some pairs will do so both ways.
  bool is_no_coincidence(const SlowLink& link, const std::vector<SlowLink>& one_way) const {
    constexpr double least_surprise = 0.02;
    const float lesser = std::min(local_.at(link.from, link.to), local_.at(link.to, link.from));
    const auto as_slow = static_cast<double>(
        std::ranges::partition_point(one_way, [&](const SlowLink& one) { return one.drop >= lesser; }) -
        one_way.begin());
    return as_slow * as_slow / (2 * static_cast<double>(size_ * (size_ - 1))) < least_surprise;
  }

  std::size_t size_;
  LogSquare local_;       // how far each cell is below the cells around it
  float least_drop_ = 0;  // that noise does not explain
  float contention_ = 0;  // what one flow in a hundred loses
};

}  // namespace

SlowLinks find_slow_links(LogSquare speeds, const HostLevels& hosts) {
  take_out_host_faults(speeds, hosts);
  return LinkFinder(speeds).find();
}

}  // namespace ranksight
