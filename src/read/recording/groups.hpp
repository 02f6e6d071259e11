// The job's communicators, from each process's own numbers for them.
#pragma once

#include "read/recording/process.hpp"

namespace ranksight::recording {

// World ranks, in the order of a communicator.
class Group {
 public:
  // Of runs as the recorder writes them; a damaged rest is left out.
  explicit Group(std::string_view runs);

  // `member` counts from 1, as in the file. Gives no_rank if there is none.
  Rank world_rank(std::uint64_t member) const;
  bool contains(Rank rank) const;

 private:
  struct Run {
    std::uint64_t start;  // the number of its first member, from 0
    std::int64_t first;
    std::int64_t step;
    std::int64_t length;
  };
  std::vector<Run> runs_;
};

struct Communicator {
  std::uint32_t id = 0;          // the same on all its members
  const Group* peers = nullptr;  // none for the world
  bool is_inter = false;
  std::span<const std::uint64_t> sources{};  // these three as in its definition
  std::span<const std::uint64_t> destinations{};
  std::optional<Pattern> persistent{};

  Rank world_rank(std::uint64_t peer) const;

  // Of a collective that `call` makes or starts on it.
  Pattern pattern_in(const Call& call) const { return persistent.value_or(call.pattern); }
};

// A process of the run that is read.
struct Member {
  const Process& process;
  std::vector<Communicator> communicators;
  bool has_tag_classes = false;  // some process of the run has counted its messages so

  std::uint64_t counted_tag(std::uint64_t tag) const {
    return has_tag_classes && tag != Event::any_tag ? tag % layout::tag_classes : tag;
  }
};

// Members make their communicators together, so the nth with one parent and the same members is the same on each.
class Communicators {
 public:
  // By the process's own numbers.
  std::vector<Communicator> of(const Process& process);

  std::uint32_t first_free_id() const { return static_cast<std::uint32_t>(ids_.size() + 1); }

 private:
  using Entry = std::pair<const std::string, Group>;
  using Origin = std::tuple<std::uint32_t, const Entry*, const Entry*>;

  const Entry* group(const std::string& runs) { return &*groups_.try_emplace(runs, runs).first; }

  std::map<std::string, Group> groups_;
  std::map<std::pair<Origin, std::size_t>, std::uint32_t> ids_;
};

}  // namespace ranksight::recording
