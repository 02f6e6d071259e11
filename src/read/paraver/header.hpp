#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/ids.hpp"

namespace ranksight::paraver {

// The first line of a trace. Its applications, tasks, threads and nodes count from 1.
struct Header {
  struct Task {
    std::uint64_t threads;
    std::uint64_t node;  // 0 if unknown
  };

  Time unit = 1000;  // nanoseconds
  std::uint64_t end = 0;
  std::vector<std::vector<Task>> applications;
};

bool starts_header(std::string_view line);

// Empty if the line is damaged.
std::optional<Header> parse_header(std::string_view line);

}  // namespace ranksight::paraver
