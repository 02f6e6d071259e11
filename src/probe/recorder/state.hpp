// What the recorder remembers from call to call.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "probe/recorder/arguments.hpp"
#include "probe/recorder/communicators.hpp"

namespace ranksight::probe {

// One end of a message.
struct Message {
  enum class Kind : std::uint8_t { none, send, receive };

  Kind kind = Kind::none;
  bool is_persistent = false;
  bool is_open = false;
  std::uint32_t communicator = 0;
  std::uint32_t peer = 0;  // + 1; 0 for any
  std::uint32_t tag = 0;
  std::uint64_t bytes = 0;
  Ticks posted = 0;
};

// By handle. MPI uses handles again, so entries are overwritten and never removed.
class Requests {
 public:
  void share_between_threads() { is_shared_ = true; }

  void set(MPI_Request request, const Message& message) {
    const std::unique_lock lock = locked();
    messages_[request] = message;
  }

  Message get(MPI_Request request) {
    const std::unique_lock lock = locked();
    const auto found = messages_.find(request);
    return found == messages_.end() ? Message{} : found->second;
  }

  // Unless another thread has been given the handle since.
  void close(MPI_Request request, const Message& message) {
    const std::unique_lock lock = locked();
    Message& known = messages_[request];
    if (known.posted == message.posted) known.is_open = false;
  }

 private:
  std::unique_lock<std::mutex> locked() {
    return is_shared_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
  }

  bool is_shared_ = false;
  std::mutex mutex_;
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
    const Place place{invocation.return_address, &invocation.routine};
    auto& [recent, call] = recent_[reinterpret_cast<Word>(place.first) % recent_.size()];
    if (recent != place) [[unlikely]] {
      const auto [entry, is_new] = calls_.try_emplace(place);
      if (is_new) entry->second = journal.define_call(invocation.routine.name, place.first);
      recent = place;
      call = entry->second;
    }
    return call;
  }

  bool is_in_call = false;  // what MPI calls of its own is not recorded
  std::vector<MPI_Status> statuses;
  std::vector<std::pair<MPI_Request, Message>> awaited;

 private:
  using Place = std::pair<const void*, const MpiRoutine*>;

  std::array<std::pair<Place, std::uint32_t>, 512> recent_{};
  std::map<Place, std::uint32_t> calls_;
};

}  // namespace ranksight::probe
