#pragma once

#include <span>

namespace ranksight::probe {

// If this process is a launcher that has yet to read its arguments, they and its environment are changed so that the
// recorder reaches the ranks on every node. The program's own arguments stay as they are.
void amend_launcher(std::span<char*> arguments);

// Whether this process only starts the job, or passes its output on.
bool is_launcher();

}  // namespace ranksight::probe
