// Makes one job of the files that have been read.
#pragma once

#include <span>

#include "read/gpu_job/process.hpp"
#include "read/reading.hpp"

namespace ranksight::gpu_job {

// Gives each process with lanes its rank, describes the lanes, and marks kernels and copies. Warns of missing ranks,
// and throws Error if the files are not of one run.
void assemble(std::span<ProfiledFile> files, Reading& reading);

}  // namespace ranksight::gpu_job
