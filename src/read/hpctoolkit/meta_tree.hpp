#pragma once

#include "read/hpctoolkit/call_paths.hpp"
#include "read/hpctoolkit/db_file.hpp"

namespace ranksight::hpctoolkit {

// Puts the tree of meta.db into `paths`. Parts that cannot be read are counted; a cycle is an Error.
void read_meta_tree(const DbFile& meta, CallPaths& paths, Diagnostics& diagnostics);

}  // namespace ranksight::hpctoolkit
