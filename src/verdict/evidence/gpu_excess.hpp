// GPUs set against each other, and what their time goes to.
#pragma once

#include <span>

#include "gpu/figures.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// A kernel or a function of the host, by name.
struct NamedActivity {
  Doing doing = Doing::computing;
  std::optional<std::string> function{};  // none outside all recorded calls
  std::string source{};                   // the Python function that it is in; may be empty
  std::string place{};                    // of that, as in "train.py:12"
  Int128 time = 0;
  Int128 usual = 0;  // where it is of one GPU: on the others
};

NamedActivity named(const Activity& activity, const Evidence& evidence);

// Over all GPUs, by function and falling time. Each has the source at which it takes most.
std::vector<NamedActivity> activities_in(std::initializer_list<Doing> doings, const Evidence& evidence);

// By step: the lower median of the loads of the GPUs that have it.
std::vector<Time> usual_loads(const GpuFacts& facts);

using Task = std::pair<Doing, FunctionId>;

struct TaskTimes {
  Time own = 0;
  Time usual = 0;

  Time excess() const { return own - usual; }
};

// The load of one GPU, against the lower median of all.
std::map<Task, TaskTimes> compared_tasks(const GpuFacts& facts, std::size_t gpu);

// Those in which it has most more, by falling excess.
std::vector<NamedActivity> greatest_excesses(const std::map<Task, TaskTimes>& tasks, const GpuLoad& gpu,
                                             const Evidence& evidence);

// Their ranks, hosts and streams.
Focus focus_on_gpus(std::span<const std::size_t> gpus, const Evidence& evidence);

}  // namespace ranksight
