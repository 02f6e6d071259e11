#pragma once

#include <optional>

#include "base/input.hpp"
#include "read/hpctoolkit/call_paths.hpp"
#include "read/hpctoolkit/lines.hpp"

namespace ranksight::hpctoolkit {

// Puts the tree of experiment.xml into `paths`. Empty if the run was not traced.
std::optional<Timer> read_experiment(const Input& input, CallPaths& paths, Diagnostics& diagnostics);

}  // namespace ranksight::hpctoolkit
