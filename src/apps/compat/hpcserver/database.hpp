// A legacy database as the old viewer knows it: lines of records, in its own ticks and ids.
#pragma once

#include "analysis/frame.hpp"

namespace ranksight::hpcserver {

struct Record {
  std::int64_t tick;
  std::int32_t id;
};

class OpenDatabase {
 public:
  // Indexes it in the cache. Throws Error.
  explicit OpenDatabase(const std::string& path);

  const LaneTable& lanes() const { return index_->outline().lanes; }
  const std::string& gzipped_experiment() const { return experiment_; }

  // For each line: its real records if the window has no more than `width`, else one for each cell, in the function
  // with the most time there. The last record before the window and the first after it come too.
  std::vector<std::vector<Record>> rows(const std::vector<LaneId>& lines, Int128 first_tick, Int128 last_tick,
                                        std::size_t width);

 private:
  class Row;

  Workspace workspace_;
  Progress progress_;
  std::string experiment_;
  std::uint64_t ticks_per_second_ = 1;
  std::optional<File> file_;
  std::optional<Index> index_;
  std::optional<Clocks> clocks_;
  std::vector<std::int32_t> ids_;  // by function
};

}  // namespace ranksight::hpcserver
