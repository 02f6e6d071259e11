// Files of a launcher's options, with one program on each line.
#pragma once

#include <functional>
#include <string>

#include "probe/preload/launcher_options.hpp"

namespace ranksight::probe {

// The path of a copy in memory, in which `amend` has replaced words of each line. The same path if none is needed.
std::string amended_option_file(const std::string& path, const std::function<void(Words)>& amend);

}  // namespace ranksight::probe
