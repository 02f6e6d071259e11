// Files into which the traces of several ranks of a GPU job have been merged.
#pragma once

#include "read/chrome/trace_file.hpp"

namespace ranksight::chrome {

// Of the pids with calls that are no GPU and no section of a profiler.
std::size_t count_hosts(const FileSummary& file);

// Fills `merged_ranks` if the file has GPUs and several processes that drive them. It then has no rank of its own.
void find_merged_ranks(FileSummary& file, Diagnostics& diagnostics);

}  // namespace ranksight::chrome
