#include "apps/mpi/mpi_transport.hpp"

#include <chrono>
#include <cstdlib>
#include <thread>

#include "apps/mpi/calls.hpp"
#include "base/heap.hpp"

namespace ranksight {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto time_to_hear = 10s;

// A part may be under way to every process at once.
std::size_t part_size_among(std::size_t processes) {
  return std::max((std::size_t{2} << 20U) / processes, std::size_t{32} * 1024);
}

}  // namespace

MpiTransport::MpiTransport(int& argc, char**& argv, std::chrono::seconds patience) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_size(data_, &size_);
  MPI_Comm_rank(data_, &index_);
  MPI_Comm_dup(data_, &stops_);
  part_size_ = part_size_among(size());
  landing_ = new_buffer();
  if (size_ > 1 && provided >= MPI_THREAD_SERIALIZED) pulse_.emplace(patience);
}

MpiTransport::~MpiTransport() {
  pulse_.reset();
  MPI_Finalize();
}

MpiTransport::Buffer MpiTransport::new_buffer() const {
  Buffer buffer(static_cast<char*>(std::malloc(part_size_)), std::free);
  if (!buffer) throw std::bad_alloc();
  return buffer;
}

// A long wait sleeps, so that idle processes leave the cores to busy ones.
template <class IsOver>
void MpiTransport::wait_until(IsOver is_over) {
  Clock::time_point start = Clock::now();
  for (std::uint64_t moved = parts_moved_; !is_over();) {
    if (std::exchange(moved, parts_moved_) != parts_moved_) start = Clock::now();
    const Clock::duration waited = Clock::now() - start;
    if (waited < 2ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 32, 2ms));
    }
  }
}

void MpiTransport::post(int to, Tag tag, std::string bytes) {
  bytes_sent_ += bytes.size();
  ++messages_sent_;
  post_part(outgoing_.emplace_back(Outgoing{to, tag, std::move(bytes)}));
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that MPI_Test ends a request
// A stop is complete only when it has been received, so none is left over at the end.
void MpiTransport::post_part(Outgoing& message) {
  std::string_view part = std::string_view(message.bytes).substr(message.posted, part_size_);
  message.posted += part.size();
  if (scratch_heap_of(part.data())) {
    if (!message.staged) message.staged = new_buffer();
    part = {message.staged.get(), part.copy(message.staged.get(), part.size())};
  }
  const Tag tag = message.posted < message.bytes.size() ? more_to_come : message.last_tag;
  call_mpi(tag == stop ? MPI_Issend : MPI_Isend, part.data(), static_cast<int>(part.size()), MPI_BYTE, message.to, tag,
           tag == stop ? stops_ : data_, &message.request);
  ++parts_moved_;
}

std::optional<MpiTransport::Incoming> MpiTransport::take(int from, int tag, MPI_Comm communicator) {
  int has_come = 0;
  MPI_Status status{};
  call_mpi(MPI_Iprobe, from, tag, communicator, &has_come, &status);
  if (has_come == 0) return std::nullopt;
  int count = 0;
  call_mpi(MPI_Get_count, &status, MPI_BYTE, &count);
  MPI_Request request = MPI_REQUEST_NULL;
  call_mpi(MPI_Irecv, landing_.get(), count, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, communicator, &request);
  wait_until([&] { return is_complete(request); });
  ++parts_moved_;
  return Incoming{status.MPI_SOURCE, status.MPI_TAG, {landing_.get(), static_cast<std::size_t>(count)}};
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

bool MpiTransport::has_sent_all() {
  outgoing_.remove_if([this](Outgoing& message) {
    if (!is_complete(message.request)) return false;
    if (message.posted == message.bytes.size()) return true;
    post_part(message);
    return false;
  });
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

void MpiTransport::send(std::size_t to, std::string bytes) { post(static_cast<int>(to), last_part, std::move(bytes)); }

std::string MpiTransport::receive(std::size_t from) {
  std::string bytes;
  wait_until([&] {
    has_sent_all();
    const std::optional<Incoming> part = take(static_cast<int>(from), MPI_ANY_TAG, data_);
    if (!part) {
      heed_stop();
      return false;
    }
    bytes += part->bytes;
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
  own.failure.resize(std::min(own.failure.size(), part_size_ / 2));
  for (Outgoing& message : outgoing_) message.posted = message.bytes.size();  // nobody waits for the rest
  if (has_failed && index_ != 0) post(0, stop, encoded(own));
  const auto leaders_word = [&] { return has_failed || !failed_follower_ ? own : failed_follower_->second; };
  const auto drain = [&] {
    while (take(MPI_ANY_SOURCE, MPI_ANY_TAG, data_)) {
    }
    while (const std::optional<Incoming> message = take(MPI_ANY_SOURCE, stop, stops_)) note_stop(*message);
    // The leader's time is up first, and a follower speaks only if the leader is the busy one.
    if ((has_failed || failed_follower_) && Clock::now() - start > (index_ == 0 ? 1 : 2) * time_to_hear)
      call_mpi(MPI_Abort, data_, tell(leaders_word()));
  };
  if (index_ == 0 && (has_failed || failed_follower_)) {
    for (int follower = 1; follower < size_; ++follower) post(follower, stop, "");
  }
  wait_until([&] {
    drain();
    return has_sent_all();
  });
  MPI_Request everyone = MPI_REQUEST_NULL;
  call_mpi(MPI_Ibarrier, stops_, &everyone);
  wait_until([&] {
    drain();
    return is_complete(everyone);
  });
  return index_ == 0 ? leaders_word() : Ending{};
}

}  // namespace ranksight
