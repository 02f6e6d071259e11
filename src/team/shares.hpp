#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "team/team.hpp"

namespace ranksight {

// Which process of a team works on each of some numbered items.
class Shares {
 public:
  Shares() = default;
  Shares(Team& team, std::vector<std::uint32_t> owners);

  static Shares alone(std::size_t count) { return {Team::alone(), std::vector<std::uint32_t>(count)}; }

  // Runs of neighbours with about equal weights, in the order of the processes. Only the leader weighs, if anyone does.
  static Shares balanced(Team& team, std::size_t count, const std::function<std::uint64_t(std::size_t)>& weight_of);

  Team& team() const { return *team_; }
  std::size_t count() const { return owners_.size(); }
  std::uint32_t owner(std::size_t item) const { return owners_[item]; }
  bool is_own(std::size_t item) const { return owners_[item] == team_->index(); }

  // Rising.
  std::span<const std::uint32_t> own() const { return own_; }

  void for_each_own(const std::function<void(std::uint32_t)>& body) const {
    parallel_for(own_.size(), [&](std::size_t at) { body(own_[at]); });
  }

  // Gives every process the items that their owners have filled in.
  template <class Item>
  void pool(std::vector<Item>& items) const {
    if (team_->is_alone()) return;
    std::vector<std::pair<std::uint32_t, Item>> known;
    known.reserve(own_.size());
    for (const std::uint32_t item : own_) known.emplace_back(item, std::move(items[item]));
    team_->join_all(known);
    for (auto& [item, value] : known) items[item] = std::move(value);
  }

  // What `make` gives for each item, which its owner works out in parallel.
  template <class Make>
  auto map(Make make) const {
    std::vector<decltype(make(0U))> items(count());
    for_each_own([&](std::uint32_t item) { items[item] = make(item); });
    pool(items);
    return items;
  }

 private:
  Team* team_ = &Team::alone();
  std::vector<std::uint32_t> owners_;
  std::vector<std::uint32_t> own_;
};

}  // namespace ranksight
