#include "apps/mpi/pulse.hpp"

#include <fmt/format.h>

#include <array>
#include <condition_variable>
#include <cstdlib>

#include "apps/cli/program.hpp"
#include "apps/mpi/calls.hpp"
#include "base/interim_name.hpp"

namespace ranksight {
namespace {

// Silence is counted in a process's own beats, so a job that is suspended as a whole goes on.
constexpr int beats_of_patience = 20;

}  // namespace

Pulse::Pulse(std::chrono::seconds patience) : patience_(patience) {
  int size = 1;
  int index = 0;
  MPI_Comm_dup(MPI_COMM_WORLD, &ring_);
  MPI_Comm_size(ring_, &size);
  MPI_Comm_rank(ring_, &index);
  MPI_Bcast(&patience_, sizeof patience_, MPI_BYTE, 0, ring_);  // a launcher may pass a setting to one host only
  next_ = (index + 1) % size;
  before_ = (index + size - 1) % size;
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
  int length = 0;
  MPI_Get_processor_name(host.data(), &length);
  MPI_Sendrecv_replace(host.data(), MPI_MAX_PROCESSOR_NAME, MPI_CHAR, next_, beat, before_, beat, ring_,
                       MPI_STATUS_IGNORE);
  host_before_ = host.data();
  thread_ = std::jthread([this](const std::stop_token& stop) { keep_beating(stop); });
}

// No beat may be under way when MPI is finalised.
Pulse::~Pulse() {
  thread_ = {};
  send(farewell);
  for (const auto start = std::chrono::steady_clock::now(); !has_heard_farewell_; std::this_thread::yield()) {
    if (!hears() && std::chrono::steady_clock::now() - start > patience_) give_up();
  }
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that a request can be freed
void Pulse::send(Tag tag) const {
  MPI_Request request = MPI_REQUEST_NULL;
  call_mpi(MPI_Isend, nullptr, 0, MPI_BYTE, next_, tag, ring_, &request);
  call_mpi(MPI_Request_free, &request);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

// Takes all that has come. A probe may only then make MPI look, so one that finds nothing is tried again.
bool Pulse::hears() {
  bool has_heard = false;
  for (int misses = 0; misses < 3;) {
    int has_come = 0;
    MPI_Status status{};
    call_mpi(MPI_Iprobe, before_, MPI_ANY_TAG, ring_, &has_come, &status);
    misses += has_come == 0 ? 1 : 0;
    if (has_come == 0) continue;
    call_mpi(MPI_Recv, nullptr, 0, MPI_BYTE, before_, status.MPI_TAG, ring_, MPI_STATUS_IGNORE);
    has_heard = true;
    has_heard_farewell_ = has_heard_farewell_ || status.MPI_TAG == farewell;
  }
  return has_heard;
}

void Pulse::keep_beating(const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex);
  const auto rest = std::chrono::milliseconds(patience_) / beats_of_patience;
  for (int silent = 0; !alarm.wait_for(lock, stop, rest, [&] { return stop.stop_requested(); });) {
    send(beat);
    silent = hears() || has_heard_farewell_ ? 0 : silent + 1;
    if (silent == beats_of_patience) give_up();
  }
}

void Pulse::give_up() const {
  InterimName::remove_all();
  const int status = tell({ExitStatus::unusable_input,
                           fmt::format("process {} on the host {} has given no sign of life for {} s, so the job ends. "
                                       "Check that host and its network, and run the command again.",
                                       before_, host_before_, patience_.count())});
  // MPI may leave by `exit`, which would destroy what the other threads still use.
  std::atexit([] { std::_Exit(static_cast<int>(ExitStatus::unusable_input)); });
  call_mpi(MPI_Abort, MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace ranksight
