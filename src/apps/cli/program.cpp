#include "apps/cli/program.hpp"

#include <fmt/format.h>

#include <clocale>
#include <csignal>
#include <new>

#include "base/error.hpp"
#include "base/file_watch.hpp"
#include "base/heap.hpp"
#include "base/memory_limit.hpp"
#include "base/unicode.hpp"
#include "engine/indexing.hpp"

namespace ranksight {

ExitStatus run_command(const Command& command, const Options& options) {
  const MemoryLimit limit(options.workspace, options.jobs);
  ExitStatus status = ExitStatus::done;
  with_workers(options.jobs, [&] { past_damaged_cache(options.workspace, [&] { status = command.run(options); }); });
  return status;
}

Ending ending_of(const std::function<ExitStatus()>& program) {
  std::setlocale(LC_CTYPE, "");
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` then fails like one to a full disk
  try {
    return {program()};
  } catch (const UsageError& error) {
    return {ExitStatus::wrong_usage, error.what()};
  } catch (const NoRoom& error) {
    return {ExitStatus::unusable_input, cause_of(error)};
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
