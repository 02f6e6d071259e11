#include "read/flight_recorder/job_logs.hpp"

#include <numeric>

#include "base/units.hpp"

namespace ranksight::flight_recorder {
namespace {

std::uint64_t compared_bytes(const Made& made, const Call& call) {
  return call.has_equal_sizes ? made.elements * call.element_size : 0;
}

}  // namespace

JobLogs::JobLogs(const Catalogue& catalogue, std::span<const RankLog* const> logs, Rank job_size)
    : catalogue_(catalogue), logs_(logs) {
  for (const RankLog* const log : logs) {
    for (const GroupLog& group : log->groups) {
      const auto [found, is_new] = views_.try_emplace(group.id, View{.slot = group.slot});
      if (is_new) groups_.push_back(group.id);
      found->second.members.push_back(log->rank);
      found->second.latest = std::max(found->second.latest, group.entered);
    }
  }
  for (auto& [id, view] : views_) {
    const Group& group = catalogue[id];
    if (!group.members.empty()) {
      view.members = group.members;
      std::ranges::sort(view.members);
    } else if (group.is_world) {
      view.members.resize(static_cast<std::size_t>(job_size));
      std::iota(view.members.begin(), view.members.end(), 0);
    }
  }
}

const RankLog* JobLogs::log_of(Rank rank) const {
  const auto found = std::ranges::lower_bound(logs_, rank, {}, &RankLog::rank);
  return found != logs_.end() && (*found)->rank == rank ? *found : nullptr;
}

bool JobLogs::has_entered(const RankLog& log, GroupId group, std::uint32_t sequence) const {
  if (const GroupLog* const own = log.find(group)) return own->entered >= sequence;
  if (log.is_whole) return false;
  // Its entries are overwritten or left out. The status does not name its group, which ranks mostly number alike.
  const View& view = views_.at(group);
  const auto status = std::ranges::find(log.statuses, view.slot, &GroupStatus::slot);
  return status != log.statuses.end() && std::ranges::count(log.groups, view.slot, &GroupLog::slot) == 0 &&
         status->enqueued >= sequence && status->enqueued <= view.latest;
}

Standstill JobLogs::place_in(CallId call, GroupId group, std::uint32_t sequence, std::uint64_t elements) const {
  const Call& about = catalogue_[call];
  const bool is_collective = about.kind == Call::Kind::collective;
  DumpedCall dumped{.group = catalogue_[group].label, .sequence = is_collective ? sequence : 0};
  if (elements > 0 && (about.has_equal_sizes || !is_collective))
    dumped.tensors = counted(elements, "element") + (about.type.empty() ? "" : " of " + about.type);
  return {.state = is_collective ? Standstill::State::in_collective : Standstill::State::in_call,
          .call = about.name,
          .place = about.place,
          .routine = about.routine,
          .dumped = std::move(dumped)};
}

std::vector<Standstill> find_mismatch(const JobLogs& job, GroupId group) {
  const Catalogue& calls = job.catalogue();
  const auto variant_of = [&](const Made& made) {
    return std::pair(calls[made.call].function, compared_bytes(made, calls[made.call]));
  };
  std::vector<std::pair<Rank, std::span<const Made>>> histories;
  for (const Rank rank : job.members(group)) {
    const RankLog* const log = job.log_of(rank);
    const GroupLog* const own = log ? log->find(group) : nullptr;
    if (own && own->numbers_messages) return {};
    if (own) histories.emplace_back(rank, own->made);
  }
  IntegerMap<const Made*> first_seen;
  std::optional<std::uint32_t> earliest;
  for (const auto& [rank, history] : histories) {
    for (const Made& made : history) {
      if (variant_of(*first_seen.try_emplace(made.sequence, &made).first->second) != variant_of(made))
        earliest = std::min(earliest.value_or(made.sequence), made.sequence);
    }
  }
  if (!earliest) return {};
  std::vector<Standstill> places;
  std::map<std::pair<FunctionId, std::uint64_t>, std::size_t> variants;
  for (const auto& [rank, history] : histories) {
    for (const Made& made : std::ranges::equal_range(history, *earliest, {}, &Made::sequence)) {
      const auto [variant, is_new] = variants.try_emplace(variant_of(made), places.size());
      if (is_new) places.push_back(job.place_in(made.call, group, made.sequence, made.elements));
      places[variant->second].ranks.push_back(rank);
      places[variant->second].dumped->hold = DumpedCall::Hold::differs;
    }
  }
  return places;
}

}  // namespace ranksight::flight_recorder
