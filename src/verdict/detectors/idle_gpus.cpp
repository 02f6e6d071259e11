#include "verdict/detectors/idle_gpus.hpp"

#include <algorithm>

#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

// Those with half as much as the one with most, unless that is most of them.
std::vector<std::size_t> gpus_with_most(std::initializer_list<Doing> doings, const GpuFacts& facts) {
  std::vector<Time> times;
  for (const GpuLoad& gpu : facts.loads) {
    Time& sum = times.emplace_back();
    for (const auto& [activity, time] : gpu.activities) sum += std::ranges::count(doings, activity.doing) * time;
  }
  const Time most = std::ranges::max(times);
  std::vector<std::size_t> gpus;
  for (std::size_t gpu = 0; gpu < times.size(); ++gpu) {
    if (2 * times[gpu] >= most) gpus.push_back(gpu);
  }
  return 2 * gpus.size() <= times.size() ? gpus : std::vector<std::size_t>();
}

// What it costs includes the other GPUs' waiting for it. All of `doings` have one cause.
template <class Facts>
std::vector<Found<Facts>> find_idleness(std::initializer_list<Doing> doings, const Evidence& evidence) {
  constexpr std::size_t most_named = 4;
  if (!evidence.gpus) return {};
  Found<Facts> found{{}, focus_on_gpus(gpus_with_most(doings, evidence.gpus->facts), evidence)};
  std::vector<NamedActivity>& activities = found.facts.activities = activities_in(doings, evidence);
  if (activities.empty()) return {};
  for (const NamedActivity& one : activities) found.facts.idle += one.time;
  activities.resize(std::min(activities.size(), most_named));
  found.saving = evidence.gpus->pricer.saving(cure_without(doings));
  found.lost = std::max(found.facts.idle, Int128{*found.saving} * evidence.ledger.workers);
  found.claim = {{cause_of(*doings.begin()), Cause::imbalance}, evidence.least_share(threshold::least_plain_loss)};
  found.focus.function = activities.front().function;
  found.focus.place = activities.front().place;
  if (share(*found.lost, evidence.ledger.judged()) < found.claim.least_share) return {};
  return {std::move(found)};
}

void add_stall(const Evidence& evidence, const GpuEvidence& gpus, Time saving, LaunchBound& facts) {
  if (gpus.facts.stalls.empty() || gpus.facts.stalls.front().idle_after == 0) return;
  facts.saving_without_stalls = std::min(saving, gpus.pricer.saving({.never_synchronises = true}));
  if (share(facts.saving_without_stalls, saving) < threshold::least_stalls_share) return;
  const Stall& stall = gpus.facts.stalls.front();
  facts.stall = named(stall.place, evidence);
  facts.stall->time = stall.idle_after;
  facts.stalls = stall.calls;
}

LaunchBound::Reason reason_for(const LaunchBound& facts, const GpuFacts& job) {
  using enum LaunchBound::Reason;
  if (const Int128 queued = job.time_of(Doing::queued); 2 * queued > facts.idle)
    return share(queued, facts.launches) > threshold::longest_usual_latency ? held : turnaround;
  const NamedActivity& greatest = facts.activities.front();
  const bool is_one = greatest.function && 2 * greatest.time > facts.idle &&
                      !greatest.function->starts_with("aten::") &&
                      share(greatest.time, facts.launches) > threshold::longest_usual_latency;
  const bool stalls_often = share(facts.stalls, Int128{job.loads.size()} * job.steps) > threshold::rare_stalls_a_step;
  const bool works_long = 2 * job.long_host_gaps > facts.idle;
  if (facts.stall && (stalls_often || !(is_one || works_long))) return synchronisation;
  if (is_one) return one_function;
  return works_long ? long_work : many_launches;
}

}  // namespace

std::vector<Found<InputBound>> InputBound::find(const Evidence& evidence) {
  return find_idleness<InputBound>({Doing::loading}, evidence);
}

std::vector<Found<GpusAwaitFiles>> GpusAwaitFiles::find(const Evidence& evidence) {
  return find_idleness<GpusAwaitFiles>({Doing::files}, evidence);
}

std::vector<Found<ExposedCopies>> ExposedCopies::find(const Evidence& evidence) {
  return find_idleness<ExposedCopies>({Doing::copying}, evidence);
}

std::vector<Found<LaunchBound>> LaunchBound::find(const Evidence& evidence) {
  if (!evidence.gpus) return {};
  const GpuFacts& job = evidence.gpus->facts;
  std::vector<Found<LaunchBound>> all = find_idleness<LaunchBound>({Doing::host, Doing::queued}, evidence);
  for (auto& [facts, focus, lost, saving, claim] : all) {
    for (const KernelShare& kernels : job.tables.classes) {
      facts.launches += kernels.launches;
      facts.busy += kernels.time;
    }
    facts.has_python_frames = job.has_python_frames;
    add_stall(evidence, *evidence.gpus, saving.value_or(0), facts);
    facts.reason = reason_for(facts, job);
    // Many small operators each take less than the time between them, which has no name.
    const auto is_named = [](const NamedActivity& one) { return one.function.has_value(); };
    const auto first = std::ranges::find_if(facts.activities, is_named);
    const NamedActivity& blamed = first == facts.activities.end() ? facts.activities.front() : *first;
    const NamedActivity place = facts.reason == Reason::synchronisation ? facts.stall.value_or(blamed) : blamed;
    std::tie(focus.function, focus.place) = std::pair(place.function, place.place);
  }
  for (Found<LaunchBound>& copies : find_idleness<LaunchBound>({Doing::pageable}, evidence)) {
    copies.facts.reason = Reason::pageable_copies;
    all.push_back(std::move(copies));
  }
  return all;
}

}  // namespace ranksight
