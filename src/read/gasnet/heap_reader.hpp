#pragma once

#include <string_view>
#include <vector>

#include "base/hash_map.hpp"
#include "model/heap.hpp"
#include "model/sites.hpp"

namespace ranksight::gasnet {

// Reads the allocation reports among the lines of a file, in order.
class HeapReader {
 public:
  enum class Outcome : std::uint8_t { outside, read, damaged };

  explicit HeapReader(SiteTable& sites) : sites_(sites) {}

  static bool is_title(std::string_view line);

  Outcome add_line(std::string_view line);
  void end_report() { part_ = Part::outside; }

  // Whether the last report breaks off before its table of objects.
  bool is_unfinished() const { return part_ != Part::outside && part_ != Part::objects; }

  // Of each report that says so: its node, and the number of nodes or else 0.
  const std::vector<std::pair<Rank, Rank>>& places() const { return places_; }

  std::vector<HeapReport> take_reports() { return std::move(reports_); }

 private:
  enum class Part : std::uint8_t { outside, heading, underline, summary, objects };

  void read_comment(std::string_view text);
  void read_heading(std::string_view text);
  bool read_object(std::string_view text);

  SiteTable& sites_;
  std::vector<HeapReport> reports_;
  std::vector<std::pair<Rank, Rank>> places_;
  Part part_ = Part::outside;
  std::size_t prefix_size_ = 0;        // of what a launcher put before the title
  IntegerMap<std::size_t> positions_;  // of each site in the last report's allocations
};

}  // namespace ranksight::gasnet
