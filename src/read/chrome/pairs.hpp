#pragma once

#include <mutex>
#include <span>
#include <string>

#include "read/lane_sorter.hpp"

namespace ranksight::chrome {

// Of a mark on a thread that another process has.
constexpr LaneId foreign_lane{std::numeric_limits<std::uint32_t>::max()};

// One end of a call (B, E) or of an async span (b, e).
struct Mark {
  Time time = 0;
  std::uint64_t id = 0;        // of an async span
  std::uint64_t texts_at = 0;  // from Pairs::keep; 0 for none
  std::uint32_t name = 0;      // a call's function, or a hash of an async span's name; 0 for none
  LaneId lane{};
  bool is_end = false;
};

// Keeps marks, which may come in any order, and then makes states and spans of them. Any thread may add.
class Pairs {
 public:
  Pairs(Reading& reading, LaneSorter& sorter);

  std::uint64_t keep(std::string_view name, std::string_view values);
  void add(std::size_t file, std::span<const Mark> calls, std::span<const Mark> spans);
  void seal();

  // After `seal`, for different lanes or files at once. What is never closed ends at `last`.
  void pair_calls(LaneId lane, Time last, const Place& place);
  void pair_spans(std::size_t file, Time last);

 private:
  struct ByIdAndTime {
    bool operator()(const Mark& one, const Mark& other) const {
      return one.id != other.id ? one.id < other.id : one.time < other.time;
    }
  };

  struct Texts {
    std::string name;
    std::string values;
  };

  Texts texts_of(const Mark& mark) const;
  void annotate(AnnotationKind kind, const Mark& begin, const Mark& end);

  Reading& reading_;
  LaneSorter& sorter_;
  std::mutex mutex_;
  SpillSorter<Mark, ByIdAndTime> calls_;  // by lane
  SpillSorter<Mark, ByIdAndTime> spans_;  // by file
  SpillFile old_texts_;
  std::uint64_t old_size_ = 0;
  std::string new_texts_ = " ";  // so that none is at 0
};

}  // namespace ranksight::chrome
