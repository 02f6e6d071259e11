#include "read/otf2/archive/transfers.hpp"

#include "base/text.hpp"
#include "read/flaws.hpp"

namespace ranksight::otf2 {
namespace {

// MPI_ROOT, which the root of a collective on an inter-communicator passes. OTF2 2 has no name for it.
constexpr std::uint32_t root_is_caller = OTF2_UNDEFINED_UINT32 - 1;

Collective kind_of_collective(OTF2_CollectiveOp operation) {
  switch (operation) {
    case OTF2_COLLECTIVE_OP_BARRIER:
      return Collective::barrier;
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
      return Collective::all_reduce;
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_ALLTOALLV:
    case OTF2_COLLECTIVE_OP_ALLTOALLW:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
      return Collective::all_to_all;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
      return Collective::from_root;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
      return Collective::to_root;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
      return Collective::loose;
    default:
      return Collective::other;
  }
}

// What one side of a one-sided epoch tells the other. MPI may make an origin wait in either of its two calls.
enum class EpochTag : std::uint8_t { may_start, may_complete, completed };

struct EpochStep {
  std::string_view call;
  Operation operation;
  EpochTag tag;
};

constexpr auto epoch_steps = std::to_array<EpochStep>({
    {"win_post", Operation::signal, EpochTag::may_start},
    {"win_post", Operation::signal, EpochTag::may_complete},
    {"win_start", Operation::signalled, EpochTag::may_start},
    {"win_complete", Operation::signal, EpochTag::completed},
    {"win_complete", Operation::signalled, EpochTag::may_complete},
    {"win_wait", Operation::signalled, EpochTag::completed},
    {"win_test", Operation::signalled, EpochTag::completed},
});

}  // namespace

void Transfers::write(const Transfer& transfer) {
  last_written_ = transfer.time;
  writer_.transfer(transfer);
}

Transfer Transfers::transfer_on(OTF2_CommRef comm, Operation operation, Time time, std::uint64_t bytes) const {
  const bool is_known = comm < paired_by_input && catalogue_.communicators.is_defined(comm);
  return {.time = time,
          .began = time,
          .bytes = bytes == OTF2_UNDEFINED_UINT64 ? 0 : bytes,
          .communicator = is_known ? comm : no_communicator,
          .operation = operation};
}

Transfer Transfers::message(Operation operation, Time time, std::uint32_t peer, OTF2_CommRef comm, std::uint32_t tag,
                            std::uint64_t bytes) {
  Transfer transfer = transfer_on(comm, operation, time, bytes);
  transfer.tag = tag;
  transfer.peer = catalogue_.communicators.world_rank(comm, peer, rank_);
  if (transfer.peer == no_rank) ++unknown_peers_;
  return transfer;
}

void Transfers::send(Time time, std::uint32_t to, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t bytes) {
  write(message(Operation::send, time, to, comm, tag, bytes));
}

void Transfers::start_send(Time time, std::uint32_t to, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t bytes,
                           std::uint64_t request) {
  if (cancelled_sends_.contains(started_sends_++)) {
    writer_.cover(time);
  } else {
    write(open_sends_[request] = message(Operation::send, time, to, comm, tag, bytes));
  }
}

void Transfers::complete_send(Time time, std::uint64_t request) {
  writer_.cover(time);
  const auto found = open_sends_.find(request);
  if (found == open_sends_.end()) return;  // another thread started it, or recording was off
  Transfer transfer = found->second;
  open_sends_.erase(request);
  transfer.operation = Operation::send_complete;
  transfer.time = time;
  transfer.began = std::min(transfer.began, time);
  write(transfer);
}

void Transfers::receive(Time time, std::uint32_t from, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t bytes) {
  write(message(Operation::receive, time, from, comm, tag, bytes));
}

void Transfers::complete_receive(Time time, std::uint32_t from, OTF2_CommRef comm, std::uint32_t tag,
                                 std::uint64_t bytes, std::uint64_t request) {
  Transfer transfer = message(Operation::receive, time, from, comm, tag, bytes);
  transfer.began = take_posting_time(request, time);
  write(transfer);
}

// EZTrace uses a request's address as its id and records few completions, so an id may come again while it is open.
void Transfers::post(Time time, std::uint64_t request) {
  writer_.cover(time);
  open_sends_.erase(request);
  posted_[request] = time;
}

Time Transfers::take_posting_time(std::uint64_t request, Time completion) {
  const Time* const posted = look_up(posted_, request);
  const Time time = posted ? std::min(*posted, completion) : completion;
  posted_.erase(request);
  return time;
}

void Transfers::cancel(Time time, std::uint64_t request) {
  writer_.cover(time);
  posted_.erase(request);
  open_sends_.erase(request);
}

Transfer Transfers::collective(Time time, Collective kind, OTF2_CommRef comm, std::uint32_t root,
                               std::uint64_t sent) const {
  const Communicators& communicators = catalogue_.communicators;
  Transfer transfer =
      transfer_on(comm, kind == Collective::barrier ? Operation::barrier : Operation::collective, time, sent);
  transfer.collective = communicators.binds_callers(comm) ? kind : Collective::other;
  if (kind == Collective::from_root || kind == Collective::to_root) {
    transfer.peer = root == root_is_caller ? rank_ : communicators.world_rank(comm, root, rank_);
  }
  return transfer;
}

void Transfers::begin_collective(Time time) {
  writer_.cover(time);
  open_collectives_.push_back(time);
}

std::string Transfers::call_name() const {
  return lower_case(std::string_view(trace_.innermost(writer_.context()).name).substr(0, 32));
}

// Tools that predate OTF2's records for it write the start of MPI_Ibarrier and its like as a whole collective.
bool Transfers::is_in_non_blocking_call() const {
  return lower_case(std::string_view(trace_.innermost(writer_.context()).name).substr(0, 5)) == "mpi_i";
}

// Its record is that of a collective of all members.
bool Transfers::is_in_neighbourhood_call() const {
  const std::string_view name = trace_.innermost(writer_.context()).name;
  return contains(name, "eighbor_") || contains(name, "EIGHBOR_");
}

void Transfers::end_collective(Time time, OTF2_CollectiveOp operation, OTF2_CommRef comm, std::uint32_t root,
                               std::uint64_t sent, std::uint64_t /*received*/) {
  Collective kind = is_in_neighbourhood_call() ? Collective::loose : kind_of_collective(operation);
  if (is_in_non_blocking_call()) kind = Collective::other;
  Transfer transfer = collective(time, kind, comm, root, sent);
  if (!open_collectives_.empty()) {
    transfer.began = std::min(open_collectives_.back(), time);
    open_collectives_.pop_back();
  }
  write(transfer);
}

void Transfers::start_collective(Time time, std::uint64_t request) {
  started_[request] = {time, is_in_neighbourhood_call()};
  write({.time = time, .began = time, .tag = request, .operation = Operation::collective_start});
}

// Only this record tells the bytes.
void Transfers::complete_collective(Time time, OTF2_CollectiveOp operation, OTF2_CommRef comm, std::uint32_t root,
                                    std::uint64_t sent, std::uint64_t /*received*/, std::uint64_t request) {
  const StartedCollective* const start = look_up(started_, request);
  const Collective kind = start && start->is_among_neighbours ? Collective::loose : kind_of_collective(operation);
  Transfer transfer = collective(time, kind, comm, root, sent);
  transfer.operation = Operation::collective_complete;
  transfer.tag = request;
  if (start) transfer.began = std::min(start->time, time);
  started_.erase(request);
  write(transfer);
}

OTF2_CommRef Transfers::comm_of(OTF2_RmaWinRef window) const {
  const OTF2_CommRef* const comm = look_up(catalogue_.definitions.windows, window);
  return comm ? *comm : OTF2_UNDEFINED_COMM;
}

void Transfers::end_window_collective(Time time, OTF2_CollectiveOp operation, OTF2_RmaSyncLevel level,
                                      OTF2_RmaWinRef window, std::uint32_t root, std::uint64_t sent,
                                      std::uint64_t received) {
  // A fence that only orders memory makes nobody wait.
  const bool is_open_barrier = operation == OTF2_COLLECTIVE_OP_BARRIER && (level & OTF2_RMA_SYNC_LEVEL_PROCESS) == 0;
  end_collective(time, is_open_barrier ? OTF2_UNDEFINED_TYPE : operation, comm_of(window), root, sent, received);
}

void Transfers::access(Operation operation, Time time, OTF2_RmaWinRef window, std::uint32_t remote,
                       std::uint64_t bytes) {
  const OTF2_CommRef comm = comm_of(window);
  write(catalogue_.communicators.is_for_devices(comm) ? transfer_on(comm, Operation::copy, time, bytes)
                                                      : message(operation, time, remote, comm, 0, bytes));
}

void Transfers::put(Time time, OTF2_RmaWinRef window, std::uint32_t remote, std::uint64_t bytes, std::uint64_t /*id*/) {
  access(Operation::put, time, window, remote, bytes);
}

void Transfers::get(Time time, OTF2_RmaWinRef window, std::uint32_t remote, std::uint64_t bytes, std::uint64_t /*id*/) {
  access(Operation::get, time, window, remote, bytes);
}

void Transfers::atomic(Time time, OTF2_RmaWinRef window, std::uint32_t remote, OTF2_RmaAtomicType /*type*/,
                       std::uint64_t sent, std::uint64_t received, std::uint64_t /*id*/) {
  if (sent > 0 || received == 0) access(Operation::put, time, window, remote, sent);
  if (received > 0) access(Operation::get, time, window, remote, received);
}

// The record may come at the end of its call, by when the other side has acted on the signal. Windows may share a
// communicator, so each has tags of its own.
void Transfers::synchronise_group(Time time, OTF2_RmaSyncLevel level, OTF2_RmaWinRef window, OTF2_GroupRef group) {
  writer_.cover(time);
  const Definitions::Group* const defined = look_up(catalogue_.definitions.groups, group);
  const std::string call = call_name();
  if (!defined || (level == OTF2_RMA_SYNC_LEVEL_NONE && contains(call, "win_test"))) return;
  const Time entered = std::min(time, std::max(calls_.moved_at(), last_written_));
  std::vector<Rank> peers = catalogue_.communicators.members_of(*defined);
  std::erase(peers, rank_);
  for (const auto& [name, operation, tag] : epoch_steps) {
    if (!contains(call, name)) continue;
    Transfer transfer = transfer_on(comm_of(window), operation, operation == Operation::signal ? entered : time, 0);
    transfer.began = entered;
    transfer.tag = 3 * std::uint64_t{window} + raw(tag);
    for (const Rank peer : peers) {
      transfer.peer = peer;
      write(transfer);
    }
  }
}

void Transfers::complete_io(Time time, OTF2_IoHandleRef /*handle*/, std::uint64_t bytes, std::uint64_t /*id*/) {
  write(transfer_on(OTF2_UNDEFINED_COMM, Operation::file, time, bytes));
}

void Transfers::write_span(Operation operation, Time time, Time begin, Time end) {
  writer_.cover(time);
  if (end > begin)
    write({.time = time, .began = begin, .bytes = static_cast<std::uint64_t>(end - begin), .operation = operation});
}

void Transfers::flush(Time time, OTF2_TimeStamp stop) {
  write_span(Operation::flush, time, time, catalogue_.scale.time_of(stop).value_or(time));
}

void Transfers::switch_measurement(Time time, OTF2_MeasurementMode mode) {
  writer_.cover(time);
  if (mode == OTF2_MEASUREMENT_OFF && !off_since_) off_since_ = time;
  if (mode != OTF2_MEASUREMENT_ON || !off_since_) return;
  write_span(Operation::untraced, time, *off_since_, time);
  off_since_.reset();
}

void Transfers::finish(const Place& place, Time end) {
  if (off_since_) write_span(Operation::untraced, std::max(end, *off_since_), *off_since_, time_limit);
  trace_.diagnostics.note(flaws::unknown_peer, place, unknown_peers_);
}

}  // namespace ranksight::otf2
