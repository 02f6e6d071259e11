// Which files are of one run. Nothing in a trace names its run, so ranks, processes, steps and times have to tell.
#pragma once

#include <span>
#include <vector>

#include "read/chrome/trace_file.hpp"

namespace ranksight::chrome {

struct RunChoice {
  std::vector<std::size_t> files;  // rising places in the list
  std::vector<Warning> warnings;   // about the others
};

// The run that ended last. Throws Error if two files hold one rank at the same time, so that neither is the later.
RunChoice choose_last_run(std::span<const FileSummary> files);

// Sets `first_cycle` in the files of one run.
void join_cycles(std::span<FileSummary> files);

// For the files of one run, and those beside them that could not be read.
void warn_of_missing_ranks(std::span<const FileSummary> files, std::span<const std::string> lost_files,
                           Diagnostics& diagnostics);

// The time between one profiling cycle of a rank and its next, as rows of its main thread. The lanes must be sealed.
std::vector<Transfer> pauses_between_cycles(std::span<const FileSummary> files, const LaneTable& lanes);

}  // namespace ranksight::chrome
