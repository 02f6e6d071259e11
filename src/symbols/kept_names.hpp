// A program's symbols and debug information, kept beside a recording so that it has its names and lines after the
// program is rebuilt. None of the program's code or data is kept.
#pragma once

#include <fmt/format.h>

#include <string>

#include "base/hash_map.hpp"

namespace ranksight::symbols {

// A file that `open_module` takes for the program of that build.
inline std::string kept_names_path(const std::string& folder, const std::string& build_id) {
  return fmt::format("{}/.names-{:016x}", folder, hash_bytes(build_id));
}

// Does nothing unless the file is an MPI program with symbols, and not too large. Throws Error.
void keep_names(const std::string& program, const std::string& folder);

}  // namespace ranksight::symbols
