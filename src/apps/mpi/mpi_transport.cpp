#include "apps/mpi/mpi_transport.hpp"

#include <chrono>
#include <thread>

namespace ranksight {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t largest_part = std::size_t{1} << 30U;  // MPI counts in an int
constexpr auto time_to_hear = 10s;

// A long wait sleeps, so that idle processes leave the cores to busy ones.
template <class IsOver>
void wait_until(IsOver is_over) {
  for (const Clock::time_point start = Clock::now(); !is_over();) {
    const Clock::duration waited = Clock::now() - start;
    if (waited < 2ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 32, 2ms));
    }
  }
}

bool is_complete(MPI_Request& request) {
  int complete = 0;
  MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

}  // namespace

MpiTransport::MpiTransport(int& argc, char**& argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_size(data_, &size_);
  MPI_Comm_rank(data_, &index_);
  MPI_Comm_dup(data_, &stops_);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that MPI_Test ends a request
// A stop is complete only when it has been received, so none is left over at the end.
void MpiTransport::post(int to, Tag tag, std::string bytes) {
  bytes_sent_ += bytes.size();
  ++messages_sent_;
  Outgoing& message = outgoing_.emplace_back(Outgoing{std::move(bytes)});
  (tag == stop ? MPI_Issend : MPI_Isend)(message.bytes.data(), static_cast<int>(message.bytes.size()), MPI_BYTE, to,
                                         tag, tag == stop ? stops_ : data_, &message.request);
}

std::optional<MpiTransport::Incoming> MpiTransport::take(int from, int tag, MPI_Comm communicator) {
  int has_come = 0;
  MPI_Status status{};
  MPI_Iprobe(from, tag, communicator, &has_come, &status);
  if (has_come == 0) return std::nullopt;
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  Incoming message{status.MPI_SOURCE, status.MPI_TAG, std::string(static_cast<std::size_t>(count), '\0')};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(message.bytes.data(), count, MPI_BYTE, message.from, message.tag, communicator, &request);
  wait_until([&] { return is_complete(request); });
  return message;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

bool MpiTransport::has_sent_all() {
  outgoing_.remove_if([](Outgoing& message) { return is_complete(message.request); });
  return outgoing_.empty();
}

void MpiTransport::note_stop(const Incoming& message) {
  if (index_ != 0 || (failed_follower_ && failed_follower_->first < message.from)) return;
  decode(message.bytes, failed_follower_.emplace(message.from, Ending{}).second);
}

void MpiTransport::heed_stop() {
  const std::optional<Incoming> message = take(MPI_ANY_SOURCE, stop, stops_);
  if (!message) return;
  note_stop(*message);
  throw Dismissed();
}

void MpiTransport::send(std::size_t to, std::string bytes) {
  std::size_t done = 0;
  for (; bytes.size() - done > largest_part; done += largest_part)
    post(static_cast<int>(to), more_to_come, bytes.substr(done, largest_part));
  post(static_cast<int>(to), last_part, std::move(bytes.erase(0, done)));
}

std::string MpiTransport::receive(std::size_t from) {
  std::string bytes;
  wait_until([&] {
    std::optional<Incoming> part = take(static_cast<int>(from), MPI_ANY_TAG, data_);
    if (!part) {
      heed_stop();
      return false;
    }
    bytes = bytes.empty() ? std::move(part->bytes) : std::move(bytes) + part->bytes;
    return part->tag == last_part;
  });
  return bytes;
}

void MpiTransport::finish_sends() {
  wait_until([this] {
    if (has_sent_all()) return true;
    heed_stop();
    return false;
  });
}

Ending MpiTransport::end(Ending own) {
  const Clock::time_point start = Clock::now();
  const bool has_failed = !own.failure.empty();
  if (has_failed && index_ != 0) post(0, stop, encoded(own));
  const auto leaders_word = [&] { return has_failed || !failed_follower_ ? own : failed_follower_->second; };
  const auto drain = [&] {
    while (take(MPI_ANY_SOURCE, MPI_ANY_TAG, data_)) {
    }
    while (const std::optional<Incoming> message = take(MPI_ANY_SOURCE, stop, stops_)) note_stop(*message);
    // The leader's time is up first, and a follower speaks only if the leader is the busy one.
    if ((has_failed || failed_follower_) && Clock::now() - start > (index_ == 0 ? 1 : 2) * time_to_hear)
      MPI_Abort(data_, tell(leaders_word()));
  };
  if (index_ == 0 && (has_failed || failed_follower_)) {
    for (int follower = 1; follower < size_; ++follower) post(follower, stop, "");
  }
  wait_until([&] {
    drain();
    return has_sent_all();
  });
  MPI_Request everyone = MPI_REQUEST_NULL;
  MPI_Ibarrier(stops_, &everyone);
  wait_until([&] {
    drain();
    return is_complete(everyone);
  });
  return index_ == 0 ? leaders_word() : Ending{};
}

}  // namespace ranksight
