#pragma once

#include <vector>

#include "base/input.hpp"
#include "fabric/test.hpp"
#include "model/limits.hpp"
#include "read/reading.hpp"

namespace ranksight::mpigraph {

constexpr Limit rank_limit{16'384, "ranks in a fabric test"};

struct Run {
  std::string name;  // for messages
  FabricTest test;
};

// The runs of one file that got as far as their tables. `part` is the file's number, for warnings.
std::vector<Run> read_runs(const Input& input, std::size_t part, Reading& reading);

}  // namespace ranksight::mpigraph
