// Folders that come as tar or zip files.
#pragma once

#include "base/input.hpp"
#include "base/scratch_folder.hpp"

namespace ranksight {

// By `Input::head`, so a tar file may be compressed.
bool is_packed_folder(const Input& input);

// Nothing lands outside `into`, and no link leads out of it. Throws Error if the input is not whole, or too large.
void unpack_folder(const Input& input, const ScratchFolder& into, const Workspace& workspace);

}  // namespace ranksight
