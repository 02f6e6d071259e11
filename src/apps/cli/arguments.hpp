#pragma once

#include <span>

#include "apps/cli/command.hpp"

namespace ranksight {

// The command that the arguments name, with its flags and `options` filled in; null if they only asked for help or the
// version, which is then printed. Throws UsageError.
const Command* parse_arguments(std::string_view name, std::span<char*> arguments, std::span<const Command> commands,
                               Options& options);

}  // namespace ranksight
