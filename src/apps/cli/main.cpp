#include "apps/cli/arguments.hpp"
#include "apps/cli/program.hpp"

int main(int argc, char** argv) {
  using namespace ranksight;
  return tell(ending_of([&] {
    std::vector<Command> commands = all_commands();
    commands.push_back(python_command());
    Options options;
    const Command* const command =
        parse_arguments("ranksight", {argv, static_cast<std::size_t>(argc)}, commands, options);
    return command ? run_command(*command, options) : ExitStatus::done;
  }));
}
