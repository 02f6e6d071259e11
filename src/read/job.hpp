#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/pooling.hpp"
#include "read/format.hpp"

namespace ranksight {

// The files of one run, all in one format.
struct Job {
  const Format* format = nullptr;
  std::vector<Input> inputs;

  // A fabric test that was named beside the run.
  const Format* test_format = nullptr;
  std::vector<Input> tests;

  // Starts the progress and names the format in the trace. Returns the way from this process's ids to the leader's.
  IdMap read(Reading& reading) const;
};

// Each argument is a file, a folder, a pattern with % for the rank, or "-". Throws Error for one that holds no trace.
Job find_job(std::span<const std::string> arguments, std::span<const Format> formats);

}  // namespace ranksight
