#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <memory>

#include "apps/cli/command.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "base/units.hpp"

namespace ranksight {
namespace {

struct RecordOptions {
  std::string folder;
  std::optional<std::uint64_t> most_bytes;
};

std::string preload_path() {
  const std::string path =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / "ranksight" / "preload.so";
  if (::access(path.c_str(), R_OK) != 0)
    throw Error(fmt::format("{}: {}. Keep lib/ beside bin/, as `make install` leaves it.", path, last_system_error()));
  if (path.find_first_of(" :") != std::string::npos) {
    throw Error(
        fmt::format("{}: LD_PRELOAD takes no path with a blank or a colon. Install ranksight elsewhere.", path));
  }
  return path;
}

void put_first(const char* variable, const std::string& item) {
  const std::string_view others = environment(variable);
  ::setenv(variable, fmt::format("{}{}{}", item, others.empty() ? "" : ":", others).c_str(), 1);
}

// The command takes this process's place, so its signals, output and exit status are its own.
[[noreturn]] void run_recorded(const RecordOptions& own, std::vector<std::string> command) {
  // First, since another PMPI tool goes straight to the MPI, while the recorder passes calls on to the next in line.
  put_first("LD_PRELOAD", preload_path());
  put_first("ASAN_OPTIONS", "verify_asan_link_order=0");
  if (!own.folder.empty()) ::setenv("RANKSIGHT_OUTPUT", std::filesystem::absolute(own.folder).c_str(), 1);
  if (own.most_bytes) ::setenv("RANKSIGHT_MAX_BYTES", std::to_string(*own.most_bytes).c_str(), 1);
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  std::signal(SIGXFSZ, SIG_DFL);
  ::execvp(words.front(), words.data());
  const int status_of_shells = errno == ENOENT ? 127 : 126;
  std::fputs(fmt::format("ranksight: cannot run {}: {}.\n", printable(command.front()), last_system_error()).c_str(),
             stderr);
  ::_exit(status_of_shells);
}

}  // namespace

Command record_command() {
  const auto own = std::make_shared<RecordOptions>();
  const auto take_size = [own](const std::string& text) {
    own->most_bytes = parse_size(text);
    if (!own->most_bytes) throw UsageError(fmt::format("--max-size: '{}' is not a size. Write it as in 500M.", text));
  };
  return {"record",
          "Record an unmodified MPI program",
          "-o run -- mpiexec -n 4 ./app",
          {text_flag("-o,--output", "DIR", "The folder to record into (default: a new ranksight-run-ID)", own->folder),
           {"--max-size", "SIZE", "Stop recording a rank when its file is this large (default: 1G)", take_size}},
          [own](const Options& options) -> ExitStatus { run_recorded(*own, options.inputs); },
          "COMMAND",
          "After --: the launcher and the program, or inside a launcher the program alone",
          true};
}

}  // namespace ranksight
