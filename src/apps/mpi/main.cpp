#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>

#include "apps/cli/arguments.hpp"
#include "apps/mpi/mpi_transport.hpp"
#include "base/interim_name.hpp"
#include "base/text.hpp"
#include "probe/fabric/launcher.hpp"

namespace ranksight {
namespace {

void show_statistics(const MpiTransport& transport) {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  std::fputs(fmt::format("ranksight-mpi: process {} sent {} bytes in {} messages, and used {} KiB of memory\n",
                         transport.index(), transport.bytes_sent(), transport.messages_sent(), usage.ru_maxrss)
                 .c_str(),
             stderr);
}

std::chrono::seconds patience() {
  const int seconds = parse_integer<int>(environment("RANKSIGHT_MPI_PATIENCE")).value_or(0);
  return std::chrono::seconds(seconds > 0 ? seconds : 60);
}

// So a launcher ends the others when one is killed, and a scheduler all when their time is up.
extern "C" void end_by_signal(int signal) {
  InterimName::remove_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

ExitStatus run_in_team(std::span<char*> arguments, Team& team) {
  const std::vector<Command> commands = {report_command(), view_command(),   profile_command(),
                                         sites_command(),  matrix_command(), index_command()};
  Options options;
  options.workspace.team = &team;
  const auto parse = [&] { return parse_arguments("ranksight-mpi", arguments, commands, options); };
  try {
    const Command* command = team.leads() ? parse() : nullptr;
    if (!team.any(command != nullptr)) return ExitStatus::done;  // the help is printed once
    if (!team.leads()) {
      command = parse();
      options.quiet = options.follows = true;
    }
    return command ? run_command(*command, options) : ExitStatus::done;
  } catch (const Dismissed&) {
    return ExitStatus::done;
  }
}

int run(int argc, char** argv) {
  // Open MPI gives every process a terminal, also when the job's output goes to a file.
  ::setenv("TERM", "dumb", 1);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet
  MpiTransport transport(argc, argv, patience());
  for (const int signal : {SIGTERM, SIGINT}) {
    if (std::signal(signal, end_by_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  if (const auto wrong = fabric::wrong_launcher())
    return wrong->is_first_process ? tell({ExitStatus::wrong_usage, wrong->message}) : 0;
  Team team(transport, transport.size(), transport.index());
  const Ending ending =
      transport.end(ending_of([&] { return run_in_team({argv, static_cast<std::size_t>(argc)}, team); }));
  if (!environment("RANKSIGHT_MPI_STATISTICS").empty()) show_statistics(transport);
  return tell(ending);
}

}  // namespace
}  // namespace ranksight

int main(int argc, char** argv) {
  try {
    return ranksight::run(argc, argv);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
