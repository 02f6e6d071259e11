#pragma once

#include <span>
#include <string>

#include "apps/cli/command.hpp"

namespace ranksight {

// How a command has ended.
struct Ending {
  ExitStatus status = ExitStatus::done;
  std::string failure{};  // empty unless it threw

  static auto members(auto& self) { return std::tie(self.status, self.failure); }
};

// Runs the one of `commands` that the arguments name.
Ending run_program(std::string_view name, std::span<char*> arguments, std::span<const Command> commands, Team& team);

// Prints its failure, if it has one, and returns the exit status.
int tell(const Ending& ending);

}  // namespace ranksight
