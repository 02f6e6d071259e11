// Whether the files are all of one run, and all of it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "model/trace.hpp"

namespace ranksight::gasnet {

// What a line of a file says of the run that wrote it.
struct RunSign {
  enum class Kind : std::uint8_t { start, size, job, heap };

  Kind kind = Kind::start;
  std::string file;
  Rank node = 0;
  Rank nodes = 0;           // 0 if it does not say
  std::string job{};        // of a magic line
  std::int64_t second = 0;  // of a start, since 1970; 0 if it does not say
  std::string process{};    // of a start: the program, its pid and its host
  bool has_events = true;   // whether the file has any of this node; one with only statistics has none

  static auto members(auto& self) {
    return std::tie(self.kind, self.file, self.node, self.nodes, self.job, self.second, self.process, self.has_events);
  }
};

// Of "Fri Dec 25 15:25:28 2026"; else 0.
std::int64_t second_of_date(std::string_view text);

// Throws Error if the signs are of several runs, and warns of the nodes that are missing. The lanes are sealed.
void check_run(std::span<const RunSign> signs, std::span<const std::string> lost_files, Trace& trace);

}  // namespace ranksight::gasnet
