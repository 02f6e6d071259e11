// The messages that the program's requests stand for.
#pragma once

#include <deque>
#include <memory>
#include <utility>

#include "probe/journal/gauges.hpp"
#include "probe/recorder/handle_map.hpp"
#include "probe/recorder/library.hpp"

namespace ranksight::probe {

// One end of a message. Its members have one size, so that copying one that was just written does not stall.
struct Message {
  enum class Kind : std::uint64_t {
    none,
    send,
    collective,  // its peer is the root, and its tag tells it from other starts
    receive,
    known_receive,  // whose status does not tell the peer and the tag
  };

  static constexpr std::uint64_t any_tag = ~std::uint64_t{0};

  Kind kind = Kind::none;
  std::uint64_t communicator = 0;
  std::uint64_t peer = 0;  // + 1; 0 for any
  std::uint64_t tag = 0;
  std::uint64_t bytes = 0;
  Ticks posted = 0;  // 0 unless it is open
  std::uint64_t is_persistent = 0;

  bool is_open_receive() const { return kind >= Kind::receive && posted != 0; }

  // MPI gives one handle to all the sends and collectives that are done as soon as they start.
  bool may_share_handle() const {
    return (kind == Kind::send || kind == Kind::collective) && is_persistent == 0 && posted != 0;
  }
};

class Requests {
 public:
  void add(MPI_Request request, const Message& message) {
    entries_.with(request, [&](Entry& entry) {
      const bool may_join = message.is_persistent == 0 && message.kind < Message::Kind::receive;
      if (may_join && entry.first.may_share_handle()) [[unlikely]] {
        if (message.may_share_handle()) entry.queue(message);
        return;
      }
      entry.first = message;
      entry.later.reset();
    });
  }

  Message find(MPI_Request request) {
    return entries_.with(request, [](const Entry& entry) { return entry.first; });
  }

  // `post` takes a persistent request's message, and gives it as it is once open.
  template <class Post>
  void start(MPI_Request request, Post post) {
    entries_.with(request, [&](Entry& entry) {
      if (entry.first.is_persistent != 0) entry.first = post(entry.first);
    });
  }

  // Gives the message that has ended, or one that is not open. `found` is from before the call that ended it, since
  // another thread may have been given the handle by now.
  Message end(MPI_Request request, const Message& found) {
    return entries_.with(request, [&](Entry& entry) {
      if (found.may_share_handle()) return entry.first.may_share_handle() ? entry.take_first() : Message{};
      if (entry.first.posted == found.posted) entry.first.posted = 0;
      return found;
    });
  }

  void cancel(MPI_Request request) {
    entries_.with(request, [](Entry& entry) { entry.cancelled = entry.first.posted; });
  }

  // Gives the message that the request stood for, unless that was to be cancelled.
  Message free(MPI_Request request) {
    return entries_.with(request, [](Entry& entry) {
      const Message freed = entry.take_first();
      return freed.posted == entry.cancelled ? Message{} : freed;
    });
  }

 private:
  struct Entry {
    Message first;
    Ticks cancelled = 0;                         // when the last message that was to be cancelled was posted
    std::unique_ptr<std::deque<Message>> later;  // with the same handle

    // A program that ends its requests unseen must not fill the memory.
    [[gnu::noinline]] void queue(const Message& message) {
      constexpr std::size_t most_queued = 1U << 16U;
      if (!later) later = std::make_unique<std::deque<Message>>();
      if (later->size() < most_queued) later->push_back(message);
    }

    Message take_first() {
      const Message taken = std::exchange(first, {});
      if (later && !later->empty()) {
        first = later->front();
        later->pop_front();
      }
      return taken;
    }
  };

  HandleMap<MPI_Request, Entry> entries_;
};

}  // namespace ranksight::probe
