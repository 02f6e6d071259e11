// The only file that sees CLI11, which is slow to compile.
#include "apps/cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/error.hpp"

namespace ranksight {
namespace {

void declare(CLI::App& parser, const Flag& flag, const std::string& group) {
  CLI::Option* option = nullptr;
  if (flag.value_name.empty()) {
    option = parser.add_flag_callback(flag.names, [take = flag.take] { take(""); }, flag.help);
  } else {
    const auto take_all = [take = flag.take](const CLI::results_t& values) {
      for (const std::string& value : values) take(value);
      return true;
    };
    option = parser.add_option(flag.names, take_all, flag.help)->type_name(flag.value_name)->take_all();
    if (flag.takes_many) option->expected(1, -1)->allow_extra_args();
  }
  option->group(group)->required(flag.required);
}

}  // namespace

const Command* parse_arguments(std::string_view name, std::span<char*> arguments, std::span<const Command> commands,
                               Options& options) {
  CLI::App program("Tells you why your parallel job is slow: which rank, which call, which link.", std::string(name));
  program.set_version_flag("--version", "ranksight " RANKSIGHT_VERSION);
  program.require_subcommand(0, 1);
  program.footer(fmt::format("Start with:  {} report TRACE\nEach command has its own --help.", name));
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const Command& command : commands) {
    CLI::App& parser =
        *program.add_subcommand(command.name, command.summary)->group(command.summary.empty() ? "" : "Commands");
    parser.footer(fmt::format("Example:\n  {} {} {}", name, command.name, command.example));
    parser.add_option(command.operand, options.inputs, command.operand_help)
        ->required(!command.runs_operands && std::ranges::none_of(command.flags, &Flag::takes_many))
        ->type_name("");
    for (const Flag& flag : command.flags) declare(parser, flag, "Options");
    if (command.runs_operands) continue;
    for (const Flag& flag : options.flags()) declare(parser, flag, "Shared options");
  }

  const auto find = [&](std::string_view word) { return std::ranges::find(commands, word, &Command::name); };
  const std::string_view first = arguments.size() > 1 ? arguments[1] : "";
  if (first.empty()) throw UsageError("name a command, as in `ranksight report TRACE`. `ranksight --help` lists them.");
  if (!first.starts_with('-') && find(first) == commands.end()) {
    throw UsageError(
        fmt::format("'{0}' is not a command. `{1} --help` lists them; start with `{1} report TRACE`.", first, name));
  }
  // CLI11 would take a word in brackets for a list, so it does not see another program's arguments.
  const bool runs_operands = find(first) != commands.end() && find(first)->runs_operands;
  const auto own_end = runs_operands ? std::ranges::find(arguments, std::string_view("--")) : arguments.end();
  try {
    program.parse(static_cast<int>(own_end - arguments.begin()), arguments.data());
  } catch (const CLI::Success& request) {
    program.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}. See `ranksight {}--help`.", error.what(),
                                 find(first) == commands.end() ? "" : fmt::format("{} ", first)));
  }
  if (own_end != arguments.end()) options.inputs.insert(options.inputs.end(), own_end + 1, arguments.end());
  if (runs_operands && options.inputs.empty())
    throw UsageError(fmt::format("name what to run, as in `ranksight {} {}`.", first, find(first)->example));
  if (program.get_subcommands().empty()) throw UsageError("name a command. `ranksight --help` lists them.");
  return &*find(program.get_subcommands().front()->get_name());
}

}  // namespace ranksight
