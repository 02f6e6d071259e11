#include "read/nsight/mpi_calls.hpp"

#include "read/flaws.hpp"

namespace ranksight::nsight {
namespace {

constexpr Flaw wildcard_receive{"wildcard_receive", "non-blocking receive",
                                "with any source or tag left unmatched, since Nsight does not record what arrived"};
constexpr Flaw unknown_communicator{"unknown_communicator", "collective",
                                    "left unmatched, since the export does not describe its communicator"};
constexpr Flaw unclear_exchange{
    "unclear_exchange", "MPI_Sendrecv call",
    "taken to go both ways, although this version of Nsight records one with MPI_PROC_NULL on one side alike"};

// Follows the requests of one process through its calls.
class RequestFollower {
 public:
  RequestFollower(Rank rank, const MpiProcess& process, const Communicators& communicators, gpu_job::Feed& feed)
      : rank_(rank),
        knows_only_world_(!communicators.knows_any_of(rank) && process.handles.size() <= 1),
        communicators_(communicators),
        feed_(feed) {}

  void follow(MpiLog::Sorter::Cursor& rows) {
    while (rows.current()) {
      const MpiRow first = *rows.current();
      Window time = first.time;
      std::size_t count = 0;
      for (; rows.current() && is_of_one_call(first, *rows.current()); rows.advance()) {
        const MpiRow& row = *rows.current();
        time.end = std::max(time.end, row.time.end);
        const MpiVerb half = count++ == 0 ? MpiVerb::send : MpiVerb::receive;
        add(row, row.verb == MpiVerb::exchange ? half : row.verb);
      }
      // Where the halves of an exchange are equal, it has one row.
      if (first.verb == MpiVerb::exchange && count == 1 && time.end > time.begin) {
        add(first, MpiVerb::receive);
        ++single_exchanges;
      }
      feed_.add_call(first.lane, time, first.function, Layer::library);
    }
  }

  std::uint64_t wildcards = 0;
  std::uint64_t unknown_peers = 0;
  std::uint64_t unknown_communicators = 0;
  std::uint64_t single_exchanges = 0;

 private:
  static bool is_of_one_call(const MpiRow& one, const MpiRow& other) {
    return one.time.begin == other.time.begin && one.lane == other.lane && one.function == other.function;
  }

  void add(const MpiRow& row, MpiVerb verb) {
    if (verb == MpiVerb::start) {
      if (const auto found = prepared_.find(row.request); found != prepared_.end()) start(found->second, row);
    } else if (verb == MpiVerb::complete) {
      complete(row);
    } else if (verb != MpiVerb::other) {
      open_.erase(row.request);
      prepared_.erase(row.request);
      const std::optional<Transfer> transfer = verb == MpiVerb::collective ? collective(row) : message(row, verb);
      if (transfer && row.is_persistent) prepared_[row.request] = *transfer;
      if (transfer && !row.is_persistent) start(*transfer, row);
    }
  }

  const Communicator* communicator_of(const MpiRow& row) const {
    return knows_only_world_ ? &Communicators::world : communicators_.find(rank_, row.communicator, row.time.begin);
  }

  // A negative peer is MPI_PROC_NULL, or MPI_ANY_SOURCE in a receive that has only been posted.
  std::optional<Transfer> message(const MpiRow& row, MpiVerb verb) {
    const bool is_posted = verb == MpiVerb::receive && row.request != 0;
    if (row.peer < 0 || (is_posted && row.tag < 0)) {
      wildcards += is_posted ? 1 : 0;
      return std::nullopt;
    }
    const Communicator* const communicator = communicator_of(row);
    const Rank peer = communicator ? communicator->world_rank(row.peer) : no_rank;
    unknown_peers += peer == no_rank ? 1 : 0;
    return Transfer{.bytes = row.bytes,
                    .tag = static_cast<std::uint64_t>(std::max(row.tag, 0)),
                    .peer = peer,
                    .communicator = communicator ? communicator->id : no_communicator,
                    .operation = verb == MpiVerb::send ? Operation::send : Operation::receive};
  }

  Transfer collective(const MpiRow& row) {
    const Communicator* const communicator = communicator_of(row);
    unknown_communicators += communicator ? 0 : 1;
    return {.bytes = row.bytes,
            .tag = row.request,
            .peer = communicator ? communicator->world_rank(row.peer) : no_rank,
            .communicator = communicator ? communicator->id : no_communicator,
            .operation = row.collective == Collective::barrier ? Operation::barrier : Operation::collective,
            .collective = communicator ? row.collective : Collective::other};
  }

  void start(Transfer transfer, const MpiRow& call) {
    const bool blocks = call.request == 0;
    if (!blocks && transfer.collective != Collective::none) transfer.operation = Operation::collective_start;
    transfer.lane = call.lane;
    transfer.began = call.time.begin;
    transfer.time = blocks && transfer.completes() ? call.time.end : call.time.begin;
    if (blocks || !transfer.completes()) feed_.add_row(transfer);
    if (!blocks) open_[call.request] = transfer;
  }

  void complete(const MpiRow& call) {
    const auto found = open_.find(call.request);
    if (found == open_.end()) return;  // it was started before the profiler
    Transfer transfer = found->second;
    open_.erase(found);
    if (transfer.operation == Operation::send) transfer.operation = Operation::send_complete;
    if (transfer.operation == Operation::collective_start) {
      transfer.operation = Operation::collective_complete;
      transfer.bytes = 0;
    }
    transfer.lane = call.lane;
    transfer.time = call.time.end;
    feed_.add_row(transfer);
  }

  Rank rank_;
  bool knows_only_world_;
  const Communicators& communicators_;
  gpu_job::Feed& feed_;
  IntegerMap<Transfer> prepared_;  // by request
  IntegerMap<Transfer> open_;
};

}  // namespace

void write_mpi_calls(const MpiShare& share, MpiLog& log, const Communicators& communicators, gpu_job::Feed& feed,
                     Diagnostics& diagnostics) {
  for (const auto& [process, logged] : share.processes) {
    RequestFollower follower(*process->rank, logged, communicators, feed);
    MpiLog::Sorter::Cursor rows = log.drain(logged);
    follower.follow(rows);
    for (const auto& [flaw, count] : {std::pair(wildcard_receive, follower.wildcards),
                                      {flaws::unknown_peer, follower.unknown_peers},
                                      {unknown_communicator, follower.unknown_communicators},
                                      {unclear_exchange, share.hides_idle_halves ? follower.single_exchanges : 0}}) {
      if (count > 0) diagnostics.note(flaw, share.place, count);
    }
  }
}

}  // namespace ranksight::nsight
