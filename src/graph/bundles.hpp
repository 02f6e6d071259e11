// Brings each rank's sends to the ranks that they are for.
#pragma once

#include <functional>

#include "graph/sync_collector.hpp"

namespace ranksight {

// Some of one rank's sends, by rising peer.
struct Bundle {
  std::uint32_t sender;
  std::span<SendEnd> sends;
};

// All that is sent to the own ranks from `first` up to `end`. Neighbours are served together, since a visit to a
// sender's data costs more than the few sends that an all-to-all has there for each.
struct Delivery {
  std::uint32_t first;
  std::uint32_t end;
  std::vector<Bundle> bundles{};
};

// Takes those to lower ranks than `peer` off the front.
std::span<SendEnd> take_sends_below(std::uint32_t peer, std::span<SendEnd>& sends);

// In a team, sends go to the owner of their receiver, and come back as that has changed them.
class Post {
 public:
  Post(const Shares& ranks, Arena& arena);

  // Of own ranks, in rising order. `sends` are by rising peer.
  void send(std::uint32_t sender, std::span<SendEnd> sends);

  std::vector<Delivery> deliver(const std::function<std::size_t(std::uint32_t rank)>& receives_of);
  void return_to_senders();

 private:
  const Shares& ranks_;
  Arena& arena_;
  std::vector<std::uint32_t> next_owners_;     // by rank: the first after it that another process owns
  std::vector<std::vector<Bundle>> outgoing_;  // by process
  std::vector<std::vector<Bundle>> incoming_;
};

}  // namespace ranksight
