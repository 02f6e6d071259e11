// What the recorder remembers from call to call.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "probe/recorder/arguments.hpp"
#include "probe/recorder/communicators.hpp"

namespace ranksight::probe {

// One end of a message. Its members have one size, so that copying one that was just written does not stall.
struct Message {
  enum class Kind : std::uint64_t { none, send, receive };

  Kind kind = Kind::none;
  std::uint64_t communicator = 0;
  std::uint64_t peer = 0;  // + 1; 0 for any
  std::uint64_t tag = 0;
  std::uint64_t bytes = 0;
  Ticks posted = 0;  // 0 unless it is open
  std::uint64_t is_persistent = 0;
};

// By handle. MPI uses handles again, so entries are overwritten and never removed.
class Requests {
 public:
  void share_between_threads() { is_shared_ = true; }

  // Runs `use` on the request's entry.
  template <class Use>
  void with(MPI_Request request, Use use) {
    const std::unique_lock lock = is_shared_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
    auto& [handle, message] = recent_[std::hash<MPI_Request>()(request) * 0x9E3779B97F4A7C15 >> 56U];
    if (!message || handle != request) [[unlikely]] {
      handle = request;
      message = entry_of(request);
    }
    use(*message);
  }

 private:
  [[gnu::noinline]] Message* entry_of(MPI_Request request) { return &messages_[request]; }

  bool is_shared_ = false;
  std::mutex mutex_;
  std::array<std::pair<MPI_Request, Message*>, 256> recent_{};
  std::unordered_map<MPI_Request, Message> messages_;
};

struct ProcessState {
  std::atomic<bool> is_running = false;  // between MPI_Init and MPI_Finalize
  std::atomic<bool> is_paused = false;
  std::atomic<bool> has_cancelled = false;
  Communicators communicators;
  Requests requests;
};

class ThreadState {
 public:
  // The journal's number for a routine that is called from one place.
  std::uint32_t call_of(const Invocation& invocation, Journal& journal) {
    const Place place{invocation.return_address, invocation.routine};
    auto& [recent, call] = recent_[reinterpret_cast<Word>(place.first) % recent_.size()];
    if (recent != place) [[unlikely]] {
      recent = place;
      call = look_up(place, journal);
    }
    return call;
  }

  bool is_in_call = false;  // what MPI calls of its own is not recorded
  std::vector<MPI_Status> statuses;
  std::vector<std::pair<MPI_Request, Message>> awaited;

 private:
  using Place = std::pair<const void*, const MpiRoutine*>;

  [[gnu::noinline]] std::uint32_t look_up(Place place, Journal& journal) {
    const auto [entry, is_new] = calls_.try_emplace(place);
    if (is_new) entry->second = journal.define_call(place.second->name, place.first);
    return entry->second;
  }

  std::array<std::pair<Place, std::uint32_t>, 512> recent_{};
  std::map<Place, std::uint32_t> calls_;
};

}  // namespace ranksight::probe
