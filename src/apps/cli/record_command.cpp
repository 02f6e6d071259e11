#include <elf.h>
#include <fmt/format.h>

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

#include "apps/cli/command.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "base/units.hpp"
#include "probe/journal/launch.hpp"

namespace ranksight {
namespace {

struct RecordOptions {
  std::string folder;
  std::optional<std::uint64_t> most_bytes;
  bool is_quiet = false;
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

// Empty outside a launcher.
std::string_view launched_rank() {
  const auto* const variable =
      std::ranges::find_if(probe::rank_variables, [](const char* one) { return !environment(one).empty(); });
  return variable == probe::rank_variables.end() ? "" : environment(*variable);
}

// It has no loader, which is what reads LD_PRELOAD.
bool is_linked_statically(const std::string& program) {
  std::ifstream file(program, std::ios::binary);
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!file || std::memcmp(&header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
    return false;
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (Elf64_Phdr segment{}; header.e_phnum-- > 0 && file.read(reinterpret_cast<char*>(&segment), sizeof segment);) {
    if (segment.p_type == PT_INTERP) return false;
  }
  return true;
}

// All processes of the job learn where to record. The first rank's, or the launcher, has the last word.
void tell_the_job(const RecordOptions& own, const std::string& program) {
  const auto now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  const std::string id =
      fmt::format("{:08x}", static_cast<std::uint32_t>(mix_bits(static_cast<std::uint64_t>(now + ::getpid()))));
  const std::string_view rank = launched_rank();
  std::string folder = own.folder.empty() ? std::string(environment("RANKSIGHT_OUTPUT")) : own.folder;
  if (folder.empty() && rank.empty()) folder = "ranksight-run-" + id;
  if (!folder.empty()) ::setenv("RANKSIGHT_OUTPUT", std::filesystem::absolute(folder).c_str(), 1);
  if (own.most_bytes) ::setenv("RANKSIGHT_MAX_BYTES", std::to_string(*own.most_bytes).c_str(), 1);
  ::setenv(probe::origin_variable, id.c_str(), 1);
  if (!rank.empty() && rank != "0") return;

  if (!own.is_quiet) ::setenv(probe::root_variable, fmt::format("{} {}", ::getpid(), now).c_str(), 1);
  if (contains(program, "/") && is_linked_statically(program)) {
    std::fputs(fmt::format("ranksight: {} is linked statically, so it runs unrecorded. Link it without -static.\n",
                           printable(program))
                   .c_str(),
               stderr);
  }
}

// The command takes this process's place, so its signals, output and exit status are its own.
[[noreturn]] void run_recorded(const RecordOptions& own, std::vector<std::string> command) {
  // First, since another PMPI tool goes straight to the MPI, while the recorder passes calls on to the next in line.
  put_first("LD_PRELOAD", preload_path());
  put_first("ASAN_OPTIONS", "verify_asan_link_order=0");
  tell_the_job(own, command.front());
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
          "Record an unmodified program: its MPI calls, stacks, files and cores",
          "-o run -- mpiexec -n 4 ./app",
          {text_flag("-o,--output", "DIR", "The folder to record into (default: a new ranksight-run-ID)", own->folder),
           {"--max-size", "SIZE", "Disk space for each rank (default: 32M); past it, only parts keep every call",
            take_size},
           switch_flag("--quiet", "Print no closing line", own->is_quiet)},
          [own](const Options& options) -> ExitStatus { run_recorded(*own, options.inputs); },
          "COMMAND",
          "What to run, after --, such as mpiexec -n 4 ./app",
          true};
}

}  // namespace ranksight
