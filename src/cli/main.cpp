#include <fmt/core.h>

#include <clocale>
#include <new>

#include "base/error.hpp"
#include "base/unicode.hpp"
#include "cli/arguments.hpp"

namespace ranksight {
namespace {

ExitStatus fail(std::string_view message, ExitStatus status) {
  std::fputs(fmt::format("ranksight: {}\n", printable(message)).c_str(), stderr);
  return status;
}

ExitStatus run(std::span<char*> arguments) {
  const std::vector<Command> commands = {
      report_command(), info_command(), profile_command(), sites_command(), matrix_command(), stack_command(),
  };
  Options options;
  ExitStatus status = ExitStatus::done;
  if (const Command* command = parse_arguments(arguments, commands, options)) {
    with_workers(options.jobs, [&] { status = command->run(options); });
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
  return static_cast<int>(ranksight::run_and_explain({argv, static_cast<std::size_t>(argc)}));
}
