#pragma once

#include <span>

#include "apps/cli/command.hpp"

namespace ranksight {

ExitStatus show_warnings(std::span<const Warning> warnings, const Options& options);

// The answer goes where the options say, and the warnings to standard error.
ExitStatus show_answer(const Answer& answer, std::span<const Warning> warnings, const Options& options);

}  // namespace ranksight
