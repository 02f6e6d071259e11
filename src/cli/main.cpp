#include <fmt/core.h>

#include <clocale>
#include <csignal>
#include <new>

#include "base/error.hpp"
#include "base/unicode.hpp"
#include "cli/arguments.hpp"
#include "store/container.hpp"

namespace ranksight {
namespace {

ExitStatus fail(std::string_view message, ExitStatus status) {
  std::fputs(fmt::format("ranksight: {}\n", printable(message)).c_str(), stderr);
  return status;
}

// Damage shows only when a page of an index is used, which is always before any output.
ExitStatus run_past_damaged_cache(const Command& command, const Options& options) {
  constexpr int most_entries_used = 3;  // an index, and zoom levels for its cells and for its marks
  for (int removed = 0;; ++removed) {
    try {
      return command.run(options);
    } catch (const BadIndex& bad) {
      if (bad.cache_entry().empty() || removed == most_entries_used) throw;
      std::remove(bad.cache_entry().c_str());
    }
  }
}

ExitStatus run(std::span<char*> arguments) {
  const std::vector<Command> commands = all_commands();
  Options options;
  ExitStatus status = ExitStatus::done;
  if (const Command* command = parse_arguments(arguments, commands, options)) {
    with_workers(options.jobs, [&] { status = run_past_damaged_cache(*command, options); });
  }
  return status;
}

ExitStatus run_and_explain(std::span<char*> arguments) {
  try {
    return run(arguments);
  } catch (const UsageError& error) {
    return fail(error.what(), ExitStatus::wrong_usage);
  } catch (const std::bad_alloc&) {
    return fail("out of memory. Try a lower --memory or fewer --jobs.", ExitStatus::unusable_input);
  } catch (const std::exception& error) {
    return fail(error.what(), ExitStatus::unusable_input);
  }
}

}  // namespace
}  // namespace ranksight

int main(int argc, char** argv) {
  std::setlocale(LC_CTYPE, "");
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` then fails like one to a full disk
  return static_cast<int>(ranksight::run_and_explain({argv, static_cast<std::size_t>(argc)}));
}
