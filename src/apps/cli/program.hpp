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

// Runs a command whose flags and options are filled in.
ExitStatus run_command(const Command& command, const Options& options);

// Sets the process up, and turns what `program` throws into an ending.
Ending ending_of(const std::function<ExitStatus()>& program);

// Prints its failure, if it has one, and returns the exit status.
int tell(const Ending& ending);

}  // namespace ranksight
