// Messages do not overtake within a channel, so in this order the sends and the receives of two ranks pair up.
#pragma once

#include <algorithm>
#include <numeric>
#include <tuple>
#include <vector>

#include "graph/sync_collector.hpp"

namespace ranksight {

// Between two given ranks.
inline auto channel_of(const MessageEnd& end) { return std::tuple(end.is_signal, end.communicator, end.tag); }

inline auto peer_and_channel_of(const MessageEnd& end) {
  return std::tuple(end.peer, end.is_signal, end.communicator, end.tag);
}

// Most programs use a few channels again and again, so their ends can be dealt out in one pass. With more channels it
// leaves the ends as they are.
template <class End>
void deal_into_channels(std::span<End> ends) {
  constexpr std::size_t most_channels = 256;
  constexpr std::size_t least_uses = 8;
  using Channel = decltype(peer_and_channel_of(ends.front()));
  std::vector<Channel> channels;
  std::vector<std::size_t> places;
  const auto number_of = [&](const End& end) {
    return static_cast<std::size_t>(std::ranges::lower_bound(channels, peer_and_channel_of(end)) - channels.begin());
  };
  for (const End& end : ends) {
    const std::size_t number = number_of(end);
    if (number == channels.size() || channels[number] != peer_and_channel_of(end)) {
      if (channels.size() == std::min(most_channels, ends.size() / least_uses)) return;
      channels.insert(channels.begin() + static_cast<std::ptrdiff_t>(number), peer_and_channel_of(end));
      places.insert(places.begin() + static_cast<std::ptrdiff_t>(number), 0);
    }
    ++places[number];
  }
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  const std::vector<End> undealt(ends.begin(), ends.end());
  for (const End& end : undealt) ends[places[number_of(end)]++] = end;
}

// By peer, channel and the time of posting. It is stable.
template <class End>
void sort_by_channel(std::span<End> ends) {
  const auto key = [](const MessageEnd& end) { return std::pair(peer_and_channel_of(end), end.posted); };
  if (std::ranges::is_sorted(ends, {}, key)) return;
  deal_into_channels(ends);
  if (!std::ranges::is_sorted(ends, {}, key)) std::ranges::stable_sort(ends, {}, key);
}

}  // namespace ranksight
