#include "verdict/evidence/gpu_excess.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "gpu/names.hpp"
#include "verdict/evidence/evidence.hpp"

namespace ranksight {
namespace {

Time lower_median(std::vector<Time> times) {
  if (times.empty()) return 0;
  const auto middle = times.begin() + (std::ssize(times) - 1) / 2;
  std::ranges::nth_element(times, middle);
  return *middle;
}

template <class Sum>
auto sources_of(const Task& task, const std::map<Activity, Sum>& activities) {
  return std::ranges::subrange(activities.lower_bound({task.first, task.second, FunctionId::idle}),
                               activities.upper_bound({task.first, task.second, FunctionId{~0U}}));
}

template <class Sum>
Int128 time_in(const Task& task, const std::map<Activity, Sum>& activities) {
  Int128 time = 0;
  for (const auto& [activity, own] : sources_of(task, activities)) time += own;
  return time;
}

template <class Sum>
NamedActivity named_task(const Task& task, const std::map<Activity, Sum>& activities, const Evidence& evidence) {
  const auto sources = sources_of(task, activities);
  NamedActivity all =
      named(std::ranges::max_element(sources, {}, [](const auto& one) { return one.second; })->first, evidence);
  all.time = time_in(task, activities);
  return all;
}

}  // namespace

NamedActivity named(const Activity& activity, const Evidence& evidence) {
  NamedActivity one{activity.doing, evidence.name_of(activity.function)};
  if (const std::optional<PythonFrame> frame = python_frame(evidence.functions[activity.source].name)) {
    one.source = frame->function;
    one.place = place_of_frame(evidence.functions[activity.source].name);
    if (activity.source == activity.function) one.function = std::exchange(one.source, "");
  } else {
    one.place = evidence.place_of(evidence.functions[activity.function].defined_at);
  }
  return one;
}

std::vector<NamedActivity> activities_in(std::initializer_list<Doing> doings, const Evidence& evidence) {
  std::map<Activity, Int128> sums;
  for (const GpuLoad& gpu : evidence.gpus.value().facts.loads) {
    for (const auto& [activity, time] : gpu.activities) {
      if (std::ranges::count(doings, activity.doing) > 0) sums[activity] += time;
    }
  }
  std::vector<NamedActivity> all;
  for (auto next = sums.cbegin(); next != sums.cend();) {
    const Task task{next->first.doing, next->first.function};
    all.push_back(named_task(task, sums, evidence));
    next = sources_of(task, sums).end();
  }
  std::ranges::stable_sort(all, std::greater(), &NamedActivity::time);
  return all;
}

std::vector<Time> usual_loads(const GpuFacts& facts) {
  std::vector<Time> usual;
  usual.reserve(facts.steps);
  for (std::size_t step = 0; step < facts.steps; ++step) {
    std::vector<Time> loads;
    for (const GpuLoad& gpu : facts.loads) {
      if (gpu.load_by_step[step] > 0) loads.push_back(gpu.load_by_step[step]);
    }
    usual.push_back(lower_median(std::move(loads)));
  }
  return usual;
}

std::map<Task, TaskTimes> compared_tasks(const GpuFacts& facts, std::size_t gpu) {
  std::map<Task, TaskTimes> tasks;
  for (const auto& [activity, time] : facts.loads[gpu].activities) {
    if (is_load(activity.doing)) tasks[{activity.doing, activity.function}].own += time;
  }
  for (auto& [task, times] : tasks) {
    std::vector<Time> others;
    for (const GpuLoad& other : facts.loads) {
      if (&other != &facts.loads[gpu]) others.push_back(static_cast<Time>(time_in(task, other.activities)));
    }
    times.usual = lower_median(std::move(others));
  }
  return tasks;
}

std::vector<NamedActivity> greatest_excesses(const std::map<Task, TaskTimes>& tasks, const GpuLoad& gpu,
                                             const Evidence& evidence) {
  constexpr std::size_t most = 3;
  constexpr Time least_part = 10;  // of the greatest
  std::vector<std::pair<Task, TaskTimes>> order(tasks.begin(), tasks.end());
  std::ranges::stable_sort(order, std::greater(), [](const auto& one) { return one.second.excess(); });
  std::vector<NamedActivity> found;
  for (const auto& [task, times] : order) {
    if (found.size() == most || times.excess() <= order.front().second.excess() / least_part) break;
    found.emplace_back(named_task(task, gpu.activities, evidence)).usual = times.usual;
  }
  return found;
}

Focus focus_on_gpus(std::span<const std::size_t> gpus, const Evidence& evidence) {
  std::vector<std::uint32_t> ranks;
  std::vector<std::uint32_t> lanes;
  for (const std::size_t at : gpus) {
    const GpuLoad& gpu = evidence.gpus.value().facts.loads[at];
    ranks.push_back(gpu.rank);
    lanes.insert(lanes.end(), gpu.lanes.begin(), gpu.lanes.end());
  }
  std::ranges::sort(ranks);
  ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
  Focus focus = evidence.focus_on(ranks);
  std::ranges::sort(focus.lanes = std::move(lanes));
  focus.window = evidence.gpus.value().facts.usual_step;
  return focus;
}

}  // namespace ranksight
