// Which files of a folder are one run.
#pragma once

#include "read/recording/process.hpp"

namespace ranksight::recording {

// Of the run that ended last, by rank. The user is warned of the other files, and of all that this run lacks.
std::vector<Process> processes_of_last_run(std::span<const Input> inputs, Reading& reading);

}  // namespace ranksight::recording
