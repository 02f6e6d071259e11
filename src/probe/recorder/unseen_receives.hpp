#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "probe/journal/journal.hpp"
#include "probe/recorder/requests.hpp"

namespace ranksight::probe {

// Receives whose ends had no status to read: they were freed, or their call failed. Each takes a message all the same.
// Messages do not overtake, so it has done so when a later receive of its communicator, peer and tag ends.
// Which message a wildcard took is left to the reader, who also knows the sends.
class UnseenReceives {
 public:
  explicit UnseenReceives(Journal& journal) : journal_(journal) {}
  bool are_any() const { return are_any_.load(std::memory_order_relaxed); }

  // Passes over all but open receives.
  [[gnu::noinline]] void add(const Message& message) {
    constexpr std::size_t most_kept = 1U << 16U;
    if (!message.is_open_receive()) return;
    if (message.peer == 0 || message.tag == Message::any_tag) {
      if (wildcards_++ >= most_kept) return;
      journal_.define(layout::Definition::unseen,
                      Payload(message.communicator, message.peer, message.tag + 1, message.posted));
      return;
    }
    const std::scoped_lock lock(mutex_);
    if (bytes_.size() < most_kept) bytes_.emplace(key_of(message, message.posted), message.bytes);
    are_any_ = true;
  }

  // Removes the first that was posted before this one, for the same messages.
  [[gnu::noinline]] std::optional<Message> take_before(Message later) {
    const std::scoped_lock lock(mutex_);
    const auto first = bytes_.lower_bound(key_of(later, 0));
    if (first == bytes_.end() || first->first > key_of(later, later.posted)) return {};
    later.posted = first->first.back();
    later.bytes = first->second;
    bytes_.erase(first);
    are_any_ = !bytes_.empty();
    return later;
  }

 private:
  using Key = std::array<std::uint64_t, 4>;

  static Key key_of(const Message& message, Ticks posted) {
    return {message.communicator, message.peer, message.tag, posted};
  }

  Journal& journal_;
  std::atomic<std::size_t> wildcards_ = 0;
  std::mutex mutex_;
  std::atomic<bool> are_any_ = false;
  std::multimap<Key, std::uint64_t> bytes_;
};

}  // namespace ranksight::probe
