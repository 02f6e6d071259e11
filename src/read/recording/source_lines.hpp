#pragma once

#include <span>

#include "read/recording/process.hpp"

namespace ranksight::recording {

// Sets the site of every MPI call: its file and line, or "program+0x1a2b" where the program on disk cannot tell.
void resolve_sites(std::span<Process> processes, Trace& trace);

}  // namespace ranksight::recording
