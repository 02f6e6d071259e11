#pragma once

#include <fstream>
#include <unordered_map>

#include "probe/tables/tables.hpp"

namespace ranksight::probe {

struct CallLogOptions {
  TableStyle style;
  bool is_html = false;
  int most_depth = 0;
  int most_calls = 0;   // printed of one routine
  int most_points = 0;  // the same of points inside it
};

// WRFDA's call tree: a line for each entry, point and exit, until a routine has been seen often enough.
class CallLog {
 public:
  enum class Step : std::uint8_t { entry, point, exit };

  CallLog(const std::string& path, CallLogOptions options);

  // After the timers have taken the step. `limit` replaces the options' own unless it is negative.
  // Whether it has a line, to which `add_message` adds.
  bool counts(Step step, const Path& path, int limit);
  void add_line(Step step, std::string_view name);
  void add_message(Step step, std::string_view text);
  void end_step(Step step);

  // For calls that the timers ended because their exit is missing.
  void unwind_to(const Path& path);

  // All lines so far.
  const std::string& text() const { return text_; }

  // Ends the page of a rank that has no tables.
  void close();

 private:
  struct Seen {
    std::int64_t calls = 0;
    std::int64_t points = 0;
  };
  struct OpenCall {
    const Path* path;
    Seen* seen;
    std::int64_t call;  // of its routine, from 1
    std::int64_t heap = 0;
  };

  void write(Step step, const std::string& line);
  std::size_t depth_of(Step step) const { return step == Step::point ? open_.size() : open_.size() - 1; }
  bool is_shallow(Step step) const;

  CallLogOptions options_;
  std::ofstream file_;
  std::string text_;
  std::unordered_map<const Routine*, Seen> seen_;
  std::vector<OpenCall> open_;
  std::int64_t last_heap_ = 0;
};

}  // namespace ranksight::probe
