#pragma once

#include "engine/source.hpp"

namespace ranksight {

// Throws UsageError if a planned output is an input, a trace, or another of the outputs.
void check_outputs(const RunRequest& request, const Source& source);

}  // namespace ranksight
