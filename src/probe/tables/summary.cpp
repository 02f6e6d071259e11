#include "probe/tables/summary.hpp"

#include <unordered_map>

namespace ranksight::probe {
namespace {

constexpr double seconds_per_nanosecond = 1e-9;

struct OwnFigures {
  std::uint64_t calls = 0;
  Nanoseconds local_wall = 0;
  Nanoseconds local_cpu = 0;
  Nanoseconds overall_wall = 0;
  Nanoseconds overall_cpu = 0;
  std::uint64_t heap = 0;
};

// For each path, whether its routine is further out on it too.
std::vector<bool> recursive_paths(const std::vector<PathSum>& paths) {
  std::vector<std::vector<std::size_t>> children(paths.size() + 1);
  for (std::size_t path = 0; path < paths.size(); ++path) children[paths[path].parent + 1].push_back(path);
  std::vector<bool> recursive(paths.size());
  std::unordered_map<const Routine*, std::size_t> open;
  for (std::vector<std::size_t> stack = {PathSum::no_parent}; !stack.empty();) {
    if (std::vector<std::size_t>& left = children[stack.back() + 1]; !left.empty()) {
      recursive[left.back()] = open[paths[left.back()].routine]++ > 0;
      stack.push_back(left.back());
      left.pop_back();
      continue;
    }
    if (stack.back() != PathSum::no_parent) --open[paths[stack.back()].routine];
    stack.pop_back();
  }
  return recursive;
}

void add_thread(const std::vector<PathSum>& paths, std::unordered_map<const Routine*, OwnFigures>& figures) {
  const std::vector<bool> recursive = recursive_paths(paths);
  std::vector<std::pair<Nanoseconds, Nanoseconds>> below(paths.size() + 1);
  for (std::size_t at = paths.size(); at-- > 0;) {
    const PathSum& path = paths[at];
    const Nanoseconds wall = path.wall + below[at + 1].first;
    const Nanoseconds cpu = path.cpu + below[at + 1].second;
    below[path.parent + 1].first += wall;
    below[path.parent + 1].second += cpu;
    OwnFigures& own = figures[path.routine];
    own.calls += path.calls;
    own.local_wall += path.wall;
    own.local_cpu += path.cpu;
    own.overall_wall += recursive[at] ? 0 : wall;
    own.overall_cpu += recursive[at] ? 0 : cpu;
    own.heap = std::max(own.heap, path.heap);
  }
}

void add_paths(const std::vector<PathSum>& paths, std::map<std::string, PathFigures>& figures) {
  constexpr std::size_t longest_path = 2000;
  std::vector<Nanoseconds> walls(paths.size() + 1);
  for (std::size_t at = paths.size(); at-- > 0;) walls[paths[at].parent + 1] += walls[at + 1] += paths[at].wall;
  std::unordered_map<std::size_t, std::string> names = {{PathSum::no_parent, ""}};
  for (std::size_t at = 0; at < paths.size(); ++at) {
    const auto caller = names.find(paths[at].parent);
    if (caller == names.end() || caller->second.size() > longest_path || walls[at + 1] < walls[0] / 1000) continue;
    std::string name = caller->second + path_separator + paths[at].routine->name;
    figures[name].calls += static_cast<double>(paths[at].calls);
    figures[name].wall += static_cast<double>(walls[at + 1]) * seconds_per_nanosecond;
    names[at] = std::move(name);
  }
}

template <class Plain>
void pack(const Plain& value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Plain>
void pack(const std::map<std::string, Plain>& map, std::string& bytes) {
  pack(map.size(), bytes);
  for (const auto& [name, value] : map) {
    pack(name.size(), bytes);
    bytes += name;
    pack(value, bytes);
  }
}

template <class Plain>
void unpack(Plain& value, std::string_view& bytes) {
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
}

template <class Plain>
void unpack(std::map<std::string, Plain>& map, std::string_view& bytes) {
  std::size_t count = 0;
  for (unpack(count, bytes); count > 0; --count) {
    std::size_t size = 0;
    unpack(size, bytes);
    Plain& value = map[std::string(bytes.substr(0, size))];
    bytes.remove_prefix(size);
    unpack(value, bytes);
  }
}

void merge_times(Times& times, const Times& later) {
  times.wall.merge(later.wall);
  times.cpu.merge(later.cpu);
}

}  // namespace

void RankSpread::merge(const RankSpread& later) {
  sum += later.sum;
  if (later.min < min) std::tie(min, min_rank) = std::pair(later.min, later.min_rank);
  if (later.max > max) std::tie(max, max_rank) = std::pair(later.max, later.max_rank);
}

RoutineFigures RoutineFigures::none_on(int rank) {
  const RankSpread zero = RankSpread::of(0, rank);
  return {0, {zero, zero}, {zero, zero}, zero};
}

void RoutineFigures::merge(const RoutineFigures& later) {
  calls += later.calls;
  merge_times(local, later.local);
  merge_times(overall, later.overall);
  heap.merge(later.heap);
}

Summary Summary::of(const ProcessSums& sums, int rank) {
  const auto seconds = [rank](Nanoseconds time) {
    return RankSpread::of(static_cast<double>(time) * seconds_per_nanosecond, rank);
  };
  std::unordered_map<const Routine*, OwnFigures> figures;
  Nanoseconds cost = 0;
  for (const ThreadSums& thread : sums.threads) {
    add_thread(thread.paths, figures);
    cost += thread.cost;
  }
  Summary summary{rank, 1, {seconds(sums.wall), seconds(sums.cpu)}, seconds(cost), {}, sums.repairs};
  for (const ThreadSums& thread : sums.threads) add_paths(thread.paths, summary.paths);
  for (const auto& [routine, own] : figures) {
    const std::uint64_t kibibytes = (std::max<std::uint64_t>(own.heap, 1) - 1) / 1024;
    summary.routines[routine->name] = {static_cast<double>(own.calls),
                                       {seconds(own.local_wall), seconds(own.local_cpu)},
                                       {seconds(own.overall_wall), seconds(own.overall_cpu)},
                                       RankSpread::of(static_cast<double>(kibibytes), rank)};
  }
  return summary;
}

void Summary::merge(const Summary& later) {
  for (const auto& [name, figures] : later.routines) routines.try_emplace(name, RoutineFigures::none_on(first_rank));
  for (auto& [name, figures] : routines) {
    const auto theirs = later.routines.find(name);
    figures.merge(theirs == later.routines.end() ? RoutineFigures::none_on(later.first_rank) : theirs->second);
  }
  for (const auto& [text, count] : later.repairs) repairs[text] += count;
  for (const auto& [path, figures] : later.paths)
    paths[path] = {paths[path].calls + figures.calls, paths[path].wall + figures.wall};
  ranks += later.ranks;
  merge_times(run, later.run);
  cost.merge(later.cost);
}

std::string Summary::packed() const {
  std::string bytes;
  std::apply([&](const auto&... part) { (pack(part, bytes), ...); },
             std::tie(first_rank, ranks, run, cost, routines, repairs, paths));
  return bytes;
}

Summary Summary::unpacked(std::string_view bytes) {
  Summary all;
  std::apply([&](auto&... part) { (unpack(part, bytes), ...); },
             std::tie(all.first_rank, all.ranks, all.run, all.cost, all.routines, all.repairs, all.paths));
  return all;
}

}  // namespace ranksight::probe
