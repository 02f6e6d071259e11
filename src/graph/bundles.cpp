#include "graph/bundles.hpp"

#include "base/memory_limit.hpp"
#include "base/search_near.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_ranks_a_delivery = 32;
constexpr std::size_t most_receives_a_delivery = 100'000;
constexpr std::size_t least_deliveries_a_worker = 16;

std::string encoded_bundles(std::span<const Bundle> bundles) {
  std::size_t size = 0;
  for (const Bundle& bundle : bundles) size += bundle.sends.size_bytes() + 20;
  std::string bytes;
  bytes.reserve(size);
  ByteWriter out(bytes);
  for (const auto& [sender, sends] : bundles) {
    out.varint(sender);
    out.text({reinterpret_cast<const char*>(sends.data()), sends.size_bytes()});
    note_jump();
  }
  return bytes;
}

// `place` is told each bundle's sender and number of sends, and says where they go.
template <class Place>
void decode_bundles(std::string_view bytes, Place place) {
  for (ByteReader in(bytes); !in.at_end(); note_jump()) {
    const auto sender = static_cast<std::uint32_t>(in.varint());
    const std::string_view sends = in.text();
    std::ranges::copy(sends, reinterpret_cast<char*>(place(sender, sends.size() / sizeof(SendEnd)).data()));
  }
}

std::vector<Delivery> empty_deliveries(const Shares& ranks,
                                       const std::function<std::size_t(std::uint32_t)>& receives_of) {
  const std::size_t most_ranks =
      std::min(most_ranks_a_delivery, ranks.own().size() / (least_deliveries_a_worker * worker_count()));
  std::vector<Delivery> deliveries;
  std::size_t receives = 0;
  for (const std::uint32_t rank : ranks.own()) {
    receives += receives_of(rank);
    if (deliveries.empty() || deliveries.back().end != rank || rank - deliveries.back().first >= most_ranks ||
        receives > most_receives_a_delivery) {
      deliveries.push_back({rank, rank});
      receives = receives_of(rank);
    }
    ++deliveries.back().end;
  }
  return deliveries;
}

}  // namespace

std::span<SendEnd> take_sends_below(std::uint32_t peer, std::span<SendEnd>& sends) {
  const std::span<SendEnd> taken =
      sends.first(count_before_near(sends, 0, [peer](const SendEnd& send) { return send.peer < peer; }));
  sends = sends.subspan(taken.size());
  return taken;
}

Post::Post(const Shares& ranks, Arena& arena)
    : ranks_(ranks),
      arena_(arena),
      next_owners_(ranks.count()),
      outgoing_(ranks.team().size()),
      incoming_(outgoing_.size()) {
  for (auto next = static_cast<std::uint32_t>(ranks.count()); next > 0; --next) {
    next_owners_[next - 1] =
        next < ranks.count() && ranks.owner(next) == ranks.owner(next - 1) ? next_owners_[next] : next;
  }
}

void Post::send(std::uint32_t sender, std::span<SendEnd> sends) {
  while (!sends.empty() && sends.front().peer < ranks_.count()) {
    const std::uint32_t peer = sends.front().peer;
    outgoing_[ranks_.owner(peer)].push_back({sender, take_sends_below(next_owners_[peer], sends)});
    note_jump();
  }
}

std::vector<Delivery> Post::deliver(const std::function<std::size_t(std::uint32_t)>& receives_of) {
  Team& team = ranks_.team();
  incoming_[team.index()] = outgoing_[team.index()];
  team.exchange([&](std::size_t to) { return encoded_bundles(outgoing_[to]); },
                [&](std::size_t from, std::string_view bytes) {
                  decode_bundles(bytes, [&](std::uint32_t sender, std::size_t count) {
                    return incoming_[from].emplace_back(Bundle{sender, arena_.allocate<SendEnd>(count)}).sends;
                  });
                });
  std::vector<Delivery> deliveries = empty_deliveries(ranks_, receives_of);
  for (const std::vector<Bundle>& bundles : incoming_) {
    for (auto [sender, rest] : bundles) {
      while (!rest.empty()) {
        Delivery& delivery = *std::ranges::upper_bound(deliveries, rest.front().peer, {}, &Delivery::end);
        delivery.bundles.push_back({sender, take_sends_below(delivery.end, rest)});
      }
      note_jump();
    }
  }
  return deliveries;
}

void Post::return_to_senders() {
  ranks_.team().exchange([&](std::size_t to) { return encoded_bundles(incoming_[to]); },
                         [&](std::size_t from, std::string_view bytes) {
                           auto next = outgoing_[from].begin();
                           decode_bundles(
                               bytes, [&](std::uint32_t /*sender*/, std::size_t /*count*/) { return next++->sends; });
                         });
}

}  // namespace ranksight
