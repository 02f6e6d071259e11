#pragma once

namespace ranksight::nsight {

// The name of a file system for SQLite in which a path is the number of an open descriptor. It can only read, and knows
// no journals. SQLite's own needs a real path, which the unpacked copy of a compressed file does not have.
const char* descriptor_file_system();

}  // namespace ranksight::nsight
