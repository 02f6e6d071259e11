// How a reader is told its share of an input that several processes read.
#pragma once

#include <span>
#include "base/input.hpp"
#include "read/readers.hpp"
#include "read/reading.hpp"
#include "team/shares.hpp"

namespace ranksight {

// Which of some numbered lanes or files this process reads. Alone, it reads them all.
class ReadersShare {
 public:
  // For a reader that knows all lanes before their events. Names the reader of each; items are places in `lanes`.
  static ReadersShare of_lanes(Reading& reading, std::span<const LaneId> lanes,
                               const std::function<std::uint64_t(std::size_t)>& bytes_of);

  // For a reader that meets lanes in its files. It then needs `pool_lanes`. Where the files are much fewer than the
  // processes, each is every process's own, and they read it together.
  static ReadersShare of_files(Reading& reading, std::span<const Input> inputs);

  std::span<const std::uint32_t> own() const { return shares_.own(); }
  void for_each_own(const std::function<void(std::uint32_t)>& body) const;

  // Of an own file.
  Readers readers() const { return {*team_, shares_.team().is_alone()}; }

  // About this process's part of the whole, for its progress.
  std::uint64_t part_of(std::uint64_t bytes) const { return bytes / shares_.team().size(); }

  // Gives every process what has been learnt of each item.
  template <class Item>
  void pool(std::vector<Item>& items) const {
    shares_.pool(items);
  }

  // Adds the lanes that others have met. Returns, by process, what the ids of its lanes must be raised by.
  std::vector<std::uint32_t> pool_lanes(LaneTable& lanes) const;

 private:
  ReadersShare(Team& team, Shares shares) : team_(&team), shares_(std::move(shares)) {}

  Team* team_;
  Shares shares_;
};

// Flaws that every process meets are noted by the leader alone. While one of these lives, a follower notes its own.
class OwnShare {
 public:
  explicit OwnShare(Reading& reading) : reading_(reading) { reading.trace.diagnostics.ignore(false); }
  OwnShare(const OwnShare&) = delete;
  OwnShare& operator=(const OwnShare&) = delete;
  ~OwnShare() { reading_.trace.diagnostics.ignore(!team_of(reading_.workspace).leads()); }

 private:
  Reading& reading_;
};

// Once the lanes are sealed: gives every process the times that any has seen on each.
void pool_extents(Reading& reading);

// Adds flaws that every process has met, once.
void note_common_flaws(Reading& reading, const Diagnostics& flaws);

}  // namespace ranksight
