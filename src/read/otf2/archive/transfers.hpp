#pragma once

#include <set>
#include <vector>

#include "read/lane_writer.hpp"
#include "read/otf2/archive/calls.hpp"

namespace ranksight::otf2 {

// The records of one location's communication, its I/O and its tracer. Each method takes the fields of its record.
class Transfers {
 public:
  Transfers(const Catalogue& catalogue, Trace& trace, LaneWriter& writer, const Calls& calls, Rank rank)
      : catalogue_(catalogue), trace_(trace), writer_(writer), calls_(calls), rank_(rank) {}

  // By their numbers among the non-blocking sends.
  void leave_out(std::set<std::uint64_t> cancelled_sends) { cancelled_sends_ = std::move(cancelled_sends); }

  void send(Time time, std::uint32_t to, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t bytes);
  void start_send(Time time, std::uint32_t to, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t bytes,
                  std::uint64_t request);
  void complete_send(Time time, std::uint64_t request);

  void receive(Time time, std::uint32_t from, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t bytes);
  void complete_receive(Time time, std::uint32_t from, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t bytes,
                        std::uint64_t request);

  // Of a non-blocking receive.
  void post(Time time, std::uint64_t request);
  void cancel(Time time, std::uint64_t request);

  void begin_collective(Time time);
  void end_collective(Time time, OTF2_CollectiveOp operation, OTF2_CommRef comm, std::uint32_t root, std::uint64_t sent,
                      std::uint64_t received);
  void start_collective(Time time, std::uint64_t request);
  void complete_collective(Time time, OTF2_CollectiveOp operation, OTF2_CommRef comm, std::uint32_t root,
                           std::uint64_t sent, std::uint64_t received, std::uint64_t request);
  void end_window_collective(Time time, OTF2_CollectiveOp operation, OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
                             std::uint32_t root, std::uint64_t sent, std::uint64_t received);

  void put(Time time, OTF2_RmaWinRef window, std::uint32_t remote, std::uint64_t bytes, std::uint64_t id);
  void get(Time time, OTF2_RmaWinRef window, std::uint32_t remote, std::uint64_t bytes, std::uint64_t id);
  void atomic(Time time, OTF2_RmaWinRef window, std::uint32_t remote, OTF2_RmaAtomicType type, std::uint64_t sent,
              std::uint64_t received, std::uint64_t id);

  void synchronise_group(Time time, OTF2_RmaSyncLevel level, OTF2_RmaWinRef window, OTF2_GroupRef group);

  void complete_io(Time time, OTF2_IoHandleRef handle, std::uint64_t bytes, std::uint64_t id);
  void flush(Time time, OTF2_TimeStamp stop);
  void switch_measurement(Time time, OTF2_MeasurementMode mode);

  // Counts the flaws. `end` is the time of the location's last record.
  void finish(const Place& place, Time end);

 private:
  struct StartedCollective {
    Time time;
    bool is_among_neighbours;
  };

  Transfer transfer_on(OTF2_CommRef comm, Operation operation, Time time, std::uint64_t bytes) const;
  Transfer message(Operation operation, Time time, std::uint32_t peer, OTF2_CommRef comm, std::uint32_t tag,
                   std::uint64_t bytes);
  Transfer collective(Time time, Collective kind, OTF2_CommRef comm, std::uint32_t root, std::uint64_t sent) const;
  void access(Operation operation, Time time, OTF2_RmaWinRef window, std::uint32_t remote, std::uint64_t bytes);
  OTF2_CommRef comm_of(OTF2_RmaWinRef window) const;
  Time take_posting_time(std::uint64_t request, Time completion);
  std::string call_name() const;
  bool is_in_non_blocking_call() const;
  bool is_in_neighbourhood_call() const;
  void write(const Transfer& transfer);
  void write_span(Operation operation, Time time, Time begin, Time end);

  const Catalogue& catalogue_;
  Trace& trace_;
  LaneWriter& writer_;
  const Calls& calls_;
  Rank rank_;
  IntegerMap<Transfer> open_sends_;        // by request
  IntegerMap<Time> posted_;                // by request
  IntegerMap<StartedCollective> started_;  // by request
  std::vector<Time> open_collectives_;
  std::optional<Time> off_since_;  // of the measurement
  Time last_written_ = -time_limit;
  std::uint64_t unknown_peers_ = 0;
  std::uint64_t started_sends_ = 0;
  std::set<std::uint64_t> cancelled_sends_;
};

}  // namespace ranksight::otf2
