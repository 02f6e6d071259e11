#include "apps/cli/program.hpp"

#include <fmt/format.h>

#include <clocale>
#include <csignal>
#include <new>

#include "apps/cli/arguments.hpp"
#include "base/error.hpp"
#include "base/file_watch.hpp"
#include "base/unicode.hpp"
#include "store/container.hpp"

namespace ranksight {
namespace {

// Damage shows only when a page of an index is used, which is always before any output.
ExitStatus run_past_damaged_cache(const Command& command, const Options& options) {
  constexpr int most_entries_used = 3;  // an index, and zoom levels for its cells and for its marks
  const bool is_team = !options.workspace.team->is_alone();
  for (int removed = 0;; ++removed) {
    try {
      return command.run(options);
    } catch (const BadIndex& bad) {
      refuse_changed_files();
      if (bad.cache_entry().empty() || removed == most_entries_used) throw;
      std::remove(bad.cache_entry().c_str());
      if (is_team)
        throw Error(fmt::format("{} was damaged, and is removed. Run the command again.", bad.cache_entry()));
    }
  }
}

ExitStatus run(std::string_view name, std::span<char*> arguments, std::span<const Command> commands, Team& team) {
  Options options;
  options.workspace.team = &team;
  const Command* command = team.leads() ? parse_arguments(name, arguments, commands, options) : nullptr;
  if (!team.any(command != nullptr)) return ExitStatus::done;  // the help is printed once
  if (!team.leads()) {
    command = parse_arguments(name, arguments, commands, options);
    options.quiet = true;
  }
  ExitStatus status = ExitStatus::done;
  with_workers(options.jobs, [&] { status = run_past_damaged_cache(*command, options); });
  return status;
}

}  // namespace

Ending run_program(std::string_view name, std::span<char*> arguments, std::span<const Command> commands, Team& team) {
  std::setlocale(LC_CTYPE, "");
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` then fails like one to a full disk
  try {
    return {run(name, arguments, commands, team)};
  } catch (const Dismissed&) {
    return {};
  } catch (const UsageError& error) {
    return {ExitStatus::wrong_usage, error.what()};
  } catch (const std::bad_alloc&) {
    return {ExitStatus::unusable_input, cause_of(Error("out of memory. Try a lower --memory or fewer --jobs."))};
  } catch (const std::exception& error) {
    return {ExitStatus::unusable_input, cause_of(error)};
  }
}

int tell(const Ending& ending) {
  if (!ending.failure.empty()) std::fputs(fmt::format("ranksight: {}\n", printable(ending.failure)).c_str(), stderr);
  return static_cast<int>(ending.status);
}

}  // namespace ranksight
