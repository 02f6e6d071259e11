#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/lanes.hpp"

namespace ranksight {

// The ranks that a command is about.
class Selection {
 public:
  // All of them.
  Selection() = default;

  // `ranks` is as in "0-3,8" and `hosts` a shell pattern; an empty one leaves nothing out. Throws UsageError.
  Selection(std::string_view ranks, std::string hosts);

  bool is_everything() const { return ranges_.empty() && hosts_.empty(); }
  bool includes(Rank rank, const std::string& host) const;
  bool includes(const Lane& lane) const { return includes(lane.rank, lane.host); }

  // Of the shown lanes, by number.
  std::vector<LaneId> lanes(const LaneTable& table) const;

  // Rising.
  std::vector<Rank> ranks(const LaneTable& table) const;

 private:
  std::vector<std::pair<Rank, Rank>> ranges_;
  std::string hosts_;
};

// "0-3,8" of rising ranks.
std::string rank_list_text(std::span<const Rank> ranks);

}  // namespace ranksight
