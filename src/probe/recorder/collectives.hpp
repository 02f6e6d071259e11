// Collectives of all kinds, and the calls on files.
#pragma once

#include "probe/recorder/call.hpp"

namespace ranksight::probe {

template <bool IsFortran>
class CollectiveCalls {
 public:
  explicit CollectiveCalls(Call<IsFortran>& call) : call_(call), communicators_(call.process.communicators) {}

  // Between two groups, the root's fellows may pass any count and type.
  int run() {
    const bool is_plain = call_.has('t') && !call_.has('T') && root() >= 0;
    const std::optional<std::uint32_t> known = call_.known_number();
    if (known) note(*known, is_plain);
    const int error = call_.pass_on();
    if (error != MPI_SUCCESS) return error;
    if (!known) note(call_.accepted_number(), is_plain);
    if (!is_plain && (call_.has('t') || has_blocks())) call_.write(Event::volume, volume());
    return error;
  }

  // What the new request stands for, once the call has succeeded.
  [[gnu::noinline]] Message requested() {
    Message message{.kind = Message::Kind::collective, .communicator = call_.accepted_number(), .peer = root_as_peer()};
    message.tag = call_.reach() == Reach::neighbours ? 1 : 0;
    message.bytes = volume();
    if (call_.action() == Action::start_collective) return start(message);
    message.communicator = communicators_.add_persistent(call_.communicator(), call_.name());
    message.is_persistent = 1;
    return message;
  }

  // One that begins in a pause is not followed to its end.
  [[gnu::noinline]] Message start(Message message) {
    message.posted = call_.counts(Event::collective, message.communicator) ? call_.entered : 0;
    message.tag = 2 * call_.process.collectives_started.fetch_add(1, std::memory_order_relaxed) + message.tag % 2;
    call_.write(Event::collective_start, message.communicator, message.peer, message.tag, message.bytes);
    return message;
  }

  [[gnu::noinline]] int use_file() {
    const bool closes = call_.action() == Action::close_file;
    if (closes ? !call_.is_null('H') : call_.action() == Action::file_collective) {
      MPI_File file = call_.file();
      if (const std::optional<std::uint32_t> number = communicators_.find_file(file)) note(*number, false);
      if (closes) communicators_.forget_file(file);
    }
    const int error = call_.pass_on();
    if (error == MPI_SUCCESS && call_.has('t')) call_.write(Event::file, call_.bytes());
    return error;
  }

 private:
  using Event = layout::Event;

  int root() const { return call_.has('o') ? call_.number('o') : 0; }
  std::uint64_t root_as_peer() const {
    return call_.has('o') && root() >= 0 ? static_cast<std::uint64_t>(root()) + 1 : 0;
  }
  bool has_blocks() const { return call_.has('N') || call_.has('V'); }

  void note(std::uint32_t communicator, bool has_bytes) {
    if (call_.counts(Event::collective, communicator))
      call_.write(Event::collective, communicator, root_as_peer(), has_bytes ? call_.bytes() : 0);
  }

  // The table of routines marks only arguments that hold whether or not the call is in place.
  [[gnu::noinline]] std::uint64_t volume() const {
    if (root() == MPI_PROC_NULL) return 0;
    if (!has_blocks()) return call_.has('t') ? call_.bytes() : 0;
    MPI_Comm communicator = call_.communicator();
    if (call_.reach() == Reach::neighbours)
      return communicators_.with_topology(communicator, [&](const Topology& topology) { return got_from(topology); });
    int is_inter = 0;
    int rank = MPI_ROOT;
    mpi.comm_test_inter(communicator, &is_inter);
    if (is_inter == 0 && call_.has('o')) mpi.comm_rank(communicator, &rank);
    if (call_.has('o') && root() != rank) return call_.bytes();
    int members = 0;
    (is_inter != 0 && call_.reach() == Reach::peers ? mpi.comm_remote_size : mpi.comm_size)(communicator, &members);
    return blocks(0, members);
  }

  std::uint64_t got_from(const Topology& topology) const {
    std::uint64_t bytes = 0;
    for (int at = 0; const int source : topology.sources) {
      if (source >= 0) bytes += blocks(at, at + 1);
      ++at;
    }
    return bytes;
  }

  // The bytes for the members from `first` to before `last`.
  std::uint64_t blocks(int first, int last) const {
    if (call_.has('N')) return mpi.bytes_of(call_.type('T'), call_.count('N') * (last - first));
    std::uint64_t bytes = 0;
    if (call_.has('Y')) {
      for (int at = first; at < last; ++at) bytes += mpi.bytes_of(call_.type_for(at), call_.count_for(at));
      return bytes;
    }
    MPI_Count items = 0;
    for (int at = first; at < last; ++at) items += call_.count_for(at);
    return mpi.bytes_of(call_.type('T'), items);
  }

  Call<IsFortran>& call_;
  Communicators& communicators_;
};

}  // namespace ranksight::probe
