// What is left of a stream's blocks once they have made room for later ones. docs/recording.md has the format.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "probe/journal/journal.hpp"
#include "probe/journal/recent.hpp"

namespace ranksight::probe {

// Where a thread is between two records.
struct Position {
  Ticks counted = 0;  // what the next record's ticks count from
  Ticks now = 0;
  std::uint32_t path = 0;  // of its open calls
  std::uint32_t poll = 0;  // the path of the run of polls that goes on, if one does
  bool has_found_nothing = false;
};

class Sums {
 public:
  // The position after these records, which stay in the file.
  Position pass(std::string_view records, const Position& before);

  // The same for the `nth` block, which is added to the sums.
  Position add(std::uint64_t nth, std::string_view records, const Position& before);

  Payload encoded() const;

  // For a program that numbers its messages, which would make the sums grow with the run.
  void merge_tags();

 private:
  template <bool Adds>
  class Scan;

  struct Path {
    std::uint32_t parent = 0;
    std::uint32_t call = 0;
    std::uint64_t calls = 0;
    Ticks inside = 0;  // while it is innermost
  };

  struct Amounts {
    std::uint64_t count = 0;
    std::uint64_t total = 0;
    std::uint64_t least = ~std::uint64_t{0};
    std::uint64_t most = 0;
  };

  struct Sample {
    Ticks tick;
    std::array<std::uint64_t, 4> fields;  // of its record
  };

  using Key = std::array<std::uint64_t, 4>;

  // Blocks in a row.
  struct Hole {
    std::uint64_t end = 0;  // the number of the block after them
    Ticks begin = 0;
    Position after{};
    Ticks outside = 0;                      // of any call
    std::map<Key, std::uint64_t> series{};  // by Event, communicator, peer and tag
    std::vector<Sample> samples{};          // a few, which have the others' time

    void append(const Hole& next);
  };

  std::uint32_t path_of(std::uint32_t parent, std::uint64_t call);

  std::vector<Path> paths_{Path{}};
  std::map<std::array<std::uint64_t, 2>, std::uint32_t> path_numbers_;
  Recent<2, std::uint32_t, 256> recent_paths_;
  std::map<Key, Amounts> transfers_;  // by path, Event, communicator and peer
  std::map<std::uint64_t, Hole> holes_;
  bool has_tag_classes_ = false;
};

}  // namespace ranksight::probe
