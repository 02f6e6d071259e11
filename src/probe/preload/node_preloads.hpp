// A node's shell may preload a tool of its own, which must stay in all ranks, or the job hangs in the tool's
// collectives.
#pragma once

#include <span>
#include <string>

namespace ranksight::probe {

// Is "1" where MPICH's launcher passes LD_PRELOAD on only for the recorder's sake.
constexpr const char* node_preloads_variable = "RANKSIGHT_NODE_PRELOADS";

std::string preload_path();

// Words to put before a command, so that it runs with the recorder in front of whatever LD_PRELOAD holds there. They
// need no shell, and the command runs also where the recorder is not installed. Empty if there are no such words.
std::string preloading_prefix();

// Does the work of that prefix, or of that variable, if this process is the one to. It may start the process anew.
void join_node_preloads(std::span<char*> arguments);

}  // namespace ranksight::probe
