#include "read/nsight/nccl.hpp"

namespace ranksight::nsight {
namespace {

// No buffer is larger, so sums and products of sizes fit.
constexpr std::uint64_t most_nccl_bytes = std::uint64_t{1} << 44U;
constexpr std::uint64_t most_nccl_members = std::uint64_t{1} << 20U;

Collective collective_of_call(std::string_view name) {
  if (name == "ncclAllReduce") return Collective::all_reduce;
  const bool needs_all = name == "ncclAllGather" || name == "ncclReduceScatter" || name == "ncclAlltoAll";
  return needs_all ? Collective::all_to_all : Collective::loose;
}

}  // namespace

void NcclLog::add_call(const Thread& thread, const Window& time, std::string_view name, std::string_view json,
                       std::string_view blob) {
  if (name == "ncclGroupStart" || name == "ncclGroupEnd") {
    threads_[thread.lane].calls.push_back({time, name == "ncclGroupStart" ? Verb::open_group : Verb::close_group});
    return;
  }
  const NcclPayload payload = decoder_->decode(json, blob);
  if (payload.communicator && payload.rank && payload.rank < payload.members && payload.members <= most_nccl_members) {
    NcclGroup& group = groups_[*payload.communicator];
    group.size = static_cast<std::uint32_t>(*payload.members);
    group.members[*payload.rank] = thread.process;
  }
  if (!payload.bytes || *payload.bytes >= most_nccl_bytes) return;
  has_payloads_ = true;
  Call call{.time = time,
            .collective = collective_of_call(name),
            .communicator = payload.communicator,
            .peer = payload.peer,
            .bytes = *payload.bytes};
  call.counts_one_share = call.collective == Collective::all_to_all || name == "ncclGather" || name == "ncclScatter";
  if (name == "ncclSend") call.verb = Verb::send;
  if (name == "ncclRecv") call.verb = Verb::receive;
  threads_[thread.lane].calls.push_back(call);
}

void NcclLog::add_kernel(const Process& process, std::uint64_t correlation, LaneId stream, const Window& time) {
  kernels_.try_emplace({&process, correlation}, Kernel{stream, time});
}

void NcclLog::add_launch(const Process& process, std::uint64_t correlation, LaneId thread, Time time) {
  if (const auto kernel = kernels_.extract({&process, correlation}))
    threads_[thread].launches.emplace(time, kernel.mapped());
}

void NcclLog::tell_groups(NcclGroups& groups) const {
  for (const auto& [id, group] : groups_) {
    groups[id].size = group.size;
    groups[id].members.insert(group.members.begin(), group.members.end());
  }
}

// A kernel that does several different things keeps no more than its name tells.
void NcclLog::describe(const Kernel& kernel, std::span<const Call> calls, const NcclGroups& groups,
                       std::vector<Transfer>& rows) {
  const Call& first = calls.front();
  const bool is_collective = first.verb == Verb::collective;
  const bool are_alike = std::ranges::all_of(calls, [&](const Call& call) {
    return call.communicator == first.communicator && (call.verb == Verb::collective) == is_collective &&
           call.collective == first.collective;
  });
  if (!are_alike) return;
  const NcclGroup unknown;
  const auto found = first.communicator ? groups.find(*first.communicator) : groups.end();
  const NcclGroup& group = found == groups.end() ? unknown : found->second;
  const std::uint32_t communicator =
      first.communicator ? communicator_named(std::to_string(*first.communicator)) : no_communicator;
  if (is_collective) {
    GpuCollective collective{.kind = first.collective, .communicator = communicator, .tag = {.members = group.size}};
    for (const Call& call : calls) collective.bytes += call.bytes * (call.counts_one_share ? group.size : 1);
    rows.push_back(collective_row(kernel.stream, kernel.time, collective));
    return;
  }
  for (const Call& call : calls) {
    const auto peer = call.peer ? group.members.find(*call.peer) : group.members.end();
    if (peer == group.members.end()) continue;
    rows.push_back(message_row(kernel.stream, kernel.time,
                               call.verb == Verb::send ? Operation::send : Operation::receive, *peer->second->rank,
                               communicator, call.bytes));
  }
}

// A call launches its kernel itself. In a group, that is left to the end of the outermost one.
std::vector<Transfer> NcclLog::rows(const NcclGroups& groups) {
  std::vector<Transfer> rows;
  for (auto& [lane, thread] : threads_) {
    std::ranges::stable_sort(thread.calls, {}, [](const Call& call) { return call.time.begin; });
    std::vector<Call> pending;
    std::size_t depth = 0;
    for (const Call& call : thread.calls) {
      if (call.verb == Verb::open_group) {
        ++depth;
      } else if (call.verb == Verb::close_group) {
        depth -= std::min<std::size_t>(depth, 1);
      } else {
        pending.push_back(call);
      }
      if (depth > 0 || pending.empty()) continue;
      const auto launch = thread.launches.lower_bound(call.time.begin);
      const auto after = thread.launches.upper_bound(call.time.end);
      if (launch != after && std::next(launch) == after) describe(launch->second, pending, groups, rows);
      pending.clear();
    }
  }
  return rows;
}

}  // namespace ranksight::nsight
