// What an allocation report says. It has no timeline, so it is a table from the start.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tuple>
#include "model/ids.hpp"
#include "model/tally.hpp"

namespace ranksight {

// The objects of one source line that were still allocated at the end.
struct Allocations {
  SiteId site = SiteId::none;
  bool internal = false;
  Tally sizes{};
};

// One line of the summary, such as the space in use.
struct HeapFigure {
  std::string label;
  bool is_peak = false;  // the peaks of ranks do not add up
  Int128 bytes = 0;
  std::optional<Int128> objects{};

  static auto members(auto& self) { return std::tie(self.label, self.is_peak, self.bytes, self.objects); }
};

struct HeapReport {
  Rank rank = 0;
  std::string host{};
  std::vector<HeapFigure> figures{};
  std::vector<Allocations> allocations{};
  std::string text_before_figures{};  // the report's own prose
  std::string text_after_figures{};

  static auto members(auto& self) {
    return std::tie(self.rank, self.host, self.figures, self.allocations, self.text_before_figures,
                    self.text_after_figures);
  }
};

}  // namespace ranksight
