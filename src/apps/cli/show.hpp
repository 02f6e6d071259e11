#pragma once

#include <span>

#include "apps/cli/command.hpp"

namespace ranksight {

ExitStatus show_warnings(std::span<const Warning> warnings, const Options& options);

// The answer goes where the options say, and the warnings to standard error.
ExitStatus show_answer(const Answer& answer, std::span<const Warning> warnings, const Options& options);

// Writes the page first, if there is a path for it, since a reader of the answer may hang up. If that fails, the answer
// is shown all the same.
ExitStatus with_page_written(const std::string& path, const std::function<void(Output&)>& write,
                             const std::function<ExitStatus()>& show);

}  // namespace ranksight
