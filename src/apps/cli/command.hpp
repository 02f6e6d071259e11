#pragma once

#include <functional>
#include <string>
#include <vector>

#include "apps/cli/flags.hpp"
#include "apps/cli/options.hpp"

namespace ranksight {

enum class ExitStatus { done = 0, unusable_input = 1, wrong_usage = 2, gate_failed = 3 };

// Its flags store into state that `run` shares.
struct Command {
  std::string name;
  std::string summary;  // without one, the help leaves it out
  std::string example;  // the arguments after the command's name
  std::vector<Flag> flags;
  std::function<ExitStatus(const Options&)> run;
  std::string operand = "INPUT";
  std::string operand_help = "A trace's files or folder, a name with % for the rank, or - for a pipe";
  bool runs_operands = false;  // they are a command line, and the shared options do not apply
};

Command report_command();
Command info_command();
Command profile_command();
Command sites_command();
Command matrix_command();
Command stack_command();
Command find_command();
Command frame_command();
Command index_command();
Command cache_command();
Command windows_command();
Command replay_command();
Command diff_command();
Command scaling_command();
Command record_command();
Command view_command();
Command export_command();

// What the Python package runs.
Command python_command();

// In the order of --help.
std::vector<Command> all_commands();

}  // namespace ranksight
