// Calls are matched by their order, which a pause on some ranks upsets.
#pragma once

#include "read/recording/groups.hpp"

namespace ranksight::recording {

// One rank's part in calls that are matched in order: a communicator's collectives, or the messages or signals of
// one communicator, sender, receiver and tag.
struct Side {
  std::uint32_t communicator = 0;
  Rank sender = no_rank;
  Rank receiver = no_rank;
  std::uint64_t tag = 0;
  Rank rank = 0;
  bool receives = false;

  // Empty for a record that nothing is matched with.
  static std::optional<Side> of(const Member& member, layout::Event kind, std::uint64_t communicator,
                                std::uint64_t peer, std::uint64_t tag);

  auto series() const { return std::tie(communicator, sender, receiver, tag); }
  auto operator<=>(const Side&) const = default;
};

// Cuts each series wherever one of its sides resumes, and gives each piece a communicator of its own. All sides that
// recorded some of a piece then have its first call, so their order agrees within it.
class Series {
 public:
  // Takes a pass over all events, if any were skipped. New communicators are numbered from `first_free_id`.
  Series(std::span<const Member> members, std::uint32_t first_free_id);

  // Whether every side of every series left out the same calls.
  bool are_alike() const { return cuts_.empty(); }

  // For one thread's records, in their order.
  class Cursor {
   public:
    Cursor(const Series& series, const Member& member) : series_(series), member_(member) {}

    std::uint32_t communicator_of(const Event& event, std::uint32_t own) {
      return series_.are_alike() ? own : look_up(event, own);
    }

   private:
    std::uint32_t look_up(const Event& event, std::uint32_t own);

    const Series& series_;
    const Member& member_;
    std::map<Side, std::uint64_t> counts_;
  };

 private:
  struct Cut {
    std::uint64_t recorded;  // how many calls the side has recorded before it
    std::uint32_t id;
  };

  std::map<Side, std::vector<Cut>> cuts_;
};

}  // namespace ranksight::recording
