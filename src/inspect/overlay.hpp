// What is drawn over a timeline: messages, flows, instants and counters. Times are the run's.
#pragma once

#include <map>

#include "graph/graph.hpp"
#include "store/index.hpp"

namespace ranksight {

// Lanes are named by their place in `lanes`, in which those of a rank are together and rise.
struct OverlayScope {
  const Index& index;
  const Clocks& clocks;
  std::span<const LaneId> lanes;
  Window window;

  std::map<Rank, std::size_t> first_places = places_of_ranks();

  // Where the rank's first lane is, if any is among them.
  std::optional<std::size_t> place_of(Rank rank) const;
  std::map<Rank, std::size_t> places_of_ranks() const;
};

struct Arrow {
  double from_place = 0;
  double to_place = 0;
  Time begin = 0;
  Time end = 0;
  std::uint64_t count = 1;  // a bundle has the mean of its messages
};

struct Arrows {
  std::vector<Arrow> arrows{};
  std::uint64_t total = 0;  // estimated from a sample if they are bundled
  bool are_bundled = false;
};

// Of messages between these lanes. In a team all call it, and the leader gets them.
Arrows message_arrows(const OverlayScope& scope, const Graph& graph);

struct Note {
  std::size_t place = 0;
  AnnotationKind kind = AnnotationKind::instant;
  Window time{};
  std::string name{};
  std::string values{};
};

struct Notes {
  std::vector<Note> notes{};
  std::vector<Arrow> flows{};
  bool are_too_many = false;  // then some or all are left out
};

// Instants and flows, and with `with_tracks` counters and asynchronous spans. Those of a whole rank go to its first
// lane.
Notes notes_in(const OverlayScope& scope, bool with_tracks);

}  // namespace ranksight
