#pragma once

#include "read/format.hpp"

namespace ranksight::rocprof {

// What rocprofv3 writes with `--output-format json`: a file for each process.
extern const Format format;

}  // namespace ranksight::rocprof
