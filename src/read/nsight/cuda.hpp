// The tables of kernels, copies and calls.
#pragma once

#include "read/nsight/export_file.hpp"
#include "read/nsight/nccl.hpp"

namespace ranksight::nsight {

void read_cuda(ExportFile& file, NcclLog& nccl);

// After all else. Launchers and idle helpers make such calls too, so only those of known threads are taken, if any are
// known.
void read_system_calls(ExportFile& file);

}  // namespace ranksight::nsight
