#include "verdict/steps.hpp"

#include <fmt/format.h>

#include <map>

#include "base/error.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

constexpr std::string_view pytorch_step = "ProfilerStep";

struct Series {
  std::uint64_t calls = 0;
  Time inclusive = 0;
  std::vector<FunctionId> functions;
};

std::string_view without_closing_number(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem.size() == name.size() ? name : stem.substr(0, stem.find_last_not_of("#_- ") + 1);
}

std::map<std::string_view, Series> series_of(const LaneUse& use, const Trace& trace) {
  std::map<std::string_view, Series> all;
  for (const FunctionUse& one : use.functions) {
    // How often a program reads and writes says little of its steps.
    const Function& function = trace.functions[one.function];
    if (one.calls == 0 ||
        (trace.recorded && function.role.category == Category::io && !function.name.starts_with("MPI_")))
      continue;
    const std::string_view name = trace.functions[one.function].name;
    Series& series = all[one.calls == 1 ? without_closing_number(name) : name];
    series.calls += one.calls;
    series.inclusive += one.inclusive;
    series.functions.push_back(one.function);
  }
  return all;
}

// By rank. Each hole of a long recording can leave a rank a few calls more or less, which are evened out.
std::vector<std::map<std::string_view, Series>> series_of_ranks(const Scope& scope,
                                                                const std::vector<LaneUse>& main_threads) {
  constexpr std::uint64_t calls_at_a_hole = 4;
  std::vector<std::map<std::string_view, Series>> ranks;
  std::map<std::string_view, std::vector<std::uint64_t>> counts;
  for (const LaneUse& use : main_threads) {
    for (const auto& [name, series] : ranks.emplace_back(series_of(use, scope.trace)))
      counts[name].push_back(series.calls);
  }
  if (scope.coverage.summed() == 0) return ranks;
  const std::uint64_t slack = calls_at_a_hole * scope.coverage.holes_of(0).size();
  for (auto& [name, calls] : counts) std::ranges::sort(calls);
  for (auto& all : ranks) {
    for (auto& [name, series] : all) {
      const std::uint64_t usual = counts[name][counts[name].size() / 2];
      if (usual > 2 * slack && std::max(usual, series.calls) - std::min(usual, series.calls) <= slack)
        series.calls = usual;
    }
  }
  return ranks;
}

// What speaks for one number of steps.
struct Support {
  std::size_t ranks = 0;
  Int128 time = 0;
  std::map<std::string_view, Int128> time_by_name;
};

// Of the rank's series with that many calls: the one called `name`, else the longest.
const Series* marker_among(const std::map<std::string_view, Series>& all, const Steps& steps) {
  const Series* best = nullptr;
  for (const auto& [name, series] : all) {
    if (series.calls != steps.count) continue;
    if (name == steps.name) return &series;
    if (!best || series.inclusive > best->inclusive) best = &series;
  }
  return best;
}

bool declares_steps(const LaneUse& use, const Trace& trace) {
  return std::ranges::any_of(use.functions, [&](const FunctionUse& one) {
    return one.calls == 1 && without_closing_number(trace.functions[one.function].name) == pytorch_step;
  });
}

}  // namespace

std::optional<Steps> find_steps(const Scope& scope, const std::vector<LaneUse>& main_threads, std::string_view name) {
  if (name.empty() && declares_steps(main_threads[scope.chosen.front()], scope.trace)) name = pytorch_step;
  std::map<std::uint64_t, Support> by_count;
  const auto ranks = series_of_ranks(scope, main_threads);
  for (const auto& all : ranks) {
    std::map<std::uint64_t, Time> longest;
    for (const auto& [series_name, series] : all) {
      if (name.empty() ? series.calls < threshold::least_steps : series_name != name) continue;
      longest[series.calls] = std::max(longest[series.calls], series.inclusive);
      by_count[series.calls].time_by_name[series_name] += series.inclusive;
    }
    for (const auto& [count, time] : longest) {
      ++by_count[count].ranks;
      by_count[count].time += time;
    }
  }
  if (!name.empty() && by_count.empty()) {
    throw UsageError(fmt::format("--step: no main thread calls '{}'. `ranksight profile` lists the functions.", name));
  }
  if (name.empty())
    std::erase_if(by_count, [&](const auto& one) { return 2 * one.second.ranks <= scope.chosen.size(); });
  if (by_count.empty()) return std::nullopt;

  const auto& [count, support] =
      *std::ranges::max_element(by_count, {}, [](const auto& one) { return one.second.time; });
  // With no other rank to agree on the count, only calls that fill the run pass for steps.
  if (name.empty() && scope.chosen.size() == 1 && 2 * support.time < scope.length) return std::nullopt;
  Steps steps{
      std::string(
          std::ranges::max_element(support.time_by_name, {}, [](const auto& one) { return one.second; })->first),
      count,
      {}};
  for (const auto& all : ranks) {
    const Series* const marker = marker_among(all, steps);
    steps.markers.push_back(marker ? marker->functions : std::vector<FunctionId>());
  }
  return steps;
}

}  // namespace ranksight
