#pragma once

#include <array>
#include <functional>
#include <string>

#include "base/spill_sorter.hpp"
#include "model/events.hpp"

namespace ranksight {

// Keeps each lane's annotations in the order in which they came, on disk if need be. Threads use it as a SpillSorter.
class AnnotationLog {
 public:
  AnnotationLog(const Workspace& workspace, std::uint64_t budget) : pieces_(workspace, budget) {}

  void append(LaneId lane, const Annotation& annotation);
  void seal() { pieces_.seal(); }
  void drain(LaneId lane, const std::function<void(const Annotation&)>& visit);
  std::uint64_t size(std::size_t lane) const { return pieces_.size(lane); }
  void give(std::size_t lane, std::string& bytes) { pieces_.give(lane, bytes); }
  void adopt(std::size_t lane, std::ptrdiff_t source, std::string_view bytes) { pieces_.adopt(lane, source, bytes); }

 private:
  // An annotation takes one or more of these.
  struct Piece {
    std::array<char, 63> bytes;
    bool is_last;
  };

  struct AsTheyCame {
    bool operator()(const Piece& /*one*/, const Piece& /*other*/) const { return false; }
  };

  SpillSorter<Piece, AsTheyCame> pieces_;
  std::string encoded_;
};

}  // namespace ranksight
