#pragma once

#include "apps/cli/source.hpp"

namespace ranksight {

// Throws UsageError if a file that the command will write is an input, a trace, or another of its outputs.
void check_outputs(const Options& options, const Source& source);

}  // namespace ranksight
