#pragma once

#include <limits>

#include "model/ids.hpp"
#include "team/team.hpp"

namespace ranksight {

// Of a lane that has yet to be met.
constexpr std::uint32_t no_reader = std::numeric_limits<std::uint32_t>::max();

// The processes that read one file: this one alone, or all. It is all that a format's reader learns of them.
class Readers {
 public:
  Readers(Team& whole, bool is_together) : team_(is_together ? &whole : &Team::alone()), process_(whole.index()) {}

  static Readers all(const Workspace& workspace) { return {team_of(workspace), true}; }

  std::size_t size() const { return team_->size(); }
  std::size_t index() const { return team_->index(); }
  bool is_alone() const { return team_->is_alone(); }
  bool leads() const { return team_->leads(); }

  // Gives lanes to the readers in turn, as all of them first meet each. Returns what `Lane::reader` holds.
  std::uint32_t next_turn() { return static_cast<std::uint32_t>(is_alone() ? process_ : turns_++ % size()); }
  bool is_own(std::uint32_t reader) const { return reader == process_; }

  // All readers call these, in the same order.
  bool any(bool holds) const { return team_->any(holds); }
  std::uint64_t sum(std::uint64_t count) const { return team_->sum(count); }

  Extent covering(Extent own) const {
    team_->merge_all(own, [](Extent& ours, const Extent& theirs) { ours.cover(theirs); });
    return own;
  }

  template <class Value, class Merge>
  void merge(Value& value, Merge merge_two) const {
    team_->merge_all(value, merge_two);
  }

  // The leader gets the lists of all.
  template <class List>
  void gather(List& items) const {
    team_->join_up(items);
  }

  // The others `take` the text of the reader at `from`.
  void share(std::size_t from, std::string_view text, const std::function<void(std::string_view)>& take) const {
    team_->send_down([text] { return std::string(text); }, take, from);
  }

 private:
  friend class SharedRounds;

  Team* team_;
  std::size_t process_;
  std::size_t turns_ = 0;
};

}  // namespace ranksight
