#include "probe/journal/launch.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "probe/journal/gauges.hpp"
#include "probe/journal/system.hpp"

namespace ranksight::probe {
namespace {

constexpr std::array size_variables = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
constexpr std::array launch_variables = {"PMIX_NAMESPACE", "I_MPI_HYDRA_UUID", "PMI_JOBID", "PALS_APID", "ALPS_APP_ID"};
constexpr std::array job_variables = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"};

template <class Variables>
std::string first_setting(const Variables& variables) {
  for (const char* variable : variables) {
    if (std::string value = setting(variable); !value.empty()) return value;
  }
  return {};
}

// Of a command line whose words end with zeros.
std::string word_after(const std::string& command, const std::string& option) {
  const std::size_t at = command.find('\0' + option + '\0');
  return at == std::string::npos ? "" : command.c_str() + at + option.size() + 2;
}

// What tells two launches with one address apart, if all ranks can know it.
std::string launch_mark(const std::string& proxy) {
  if (setting("MPI_LOCALNRANKS") != setting("PMI_SIZE")) return setting(launch_mark_variable);
  // All ranks have this proxy. Its start time is the 20th field after its name.
  const std::string status = text_of("/proc/" + proxy + "/stat");
  std::size_t at = status.rfind(')');
  for (int field = 0; field < 20 && at != std::string::npos; ++field) at = status.find(' ', at + 1);
  return at == std::string::npos ? proxy : proxy + status.substr(at, status.find(' ', at + 1) - at);
}

// MPICH's launcher names no job, but tells each node's proxy where to reach it, and which of its worlds to start.
std::string hydra_address() {
  constexpr int most_ancestors = 8;
  std::string process = std::to_string(::getppid());
  for (int up = 0; up < most_ancestors; ++up) {
    const std::string command = text_of("/proc/" + process + "/cmdline");
    for (const char* option : {"--control-port", "--upstream-port"}) {
      if (const std::string address = word_after(command, option); !address.empty())
        return address + " " + word_after(command, "--pgid") + " " + launch_mark(process);
    }
    const std::string status = text_of("/proc/" + process + "/status");
    constexpr std::string_view label = "\nPPid:";
    const std::size_t at = status.find(label);
    if (at == std::string::npos) break;
    process = std::to_string(std::strtol(status.c_str() + at + label.size(), nullptr, 10));
  }
  return {};
}

std::string short_id(const std::string& facts) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : facts) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  std::array<char, 16> text{};
  std::snprintf(text.data(), text.size(), "%08x", static_cast<unsigned>(hash ^ hash >> 32U));
  return text.data();
}

}  // namespace

Launch Launch::of_this_process() {
  const std::string rank = first_setting(rank_variables);
  if (rank.empty()) return {short_id(std::to_string(since_1970()) + " " + std::to_string(::getpid())), 0, 1};
  // Open MPI 4's namespace is short and comes again. Its random key is shared with the jobs that it spawns.
  std::string launch = first_setting(launch_variables) + setting("OMPI_MCA_orte_precondition_transports");
  if (launch.empty()) launch = hydra_address();
  if (launch.empty()) launch = setting("SLURM_STEP_ID");
  const std::string ranks = first_setting(size_variables);
  return {short_id(first_setting(job_variables) + " " + launch + " " + ranks), std::strtoull(rank.c_str(), nullptr, 10),
          std::strtoull(ranks.c_str(), nullptr, 10), true};
}

Launch Launch::of_rank(std::uint64_t rank, std::uint64_t ranks) {
  return {short_id(first_setting(job_variables) + " " + std::to_string(ranks)), rank, ranks};
}

std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  if (!value) value = std::getenv((std::string(forwarded_prefix) + variable).c_str());
  return value ? value : "";
}

std::string text_of(const std::string& path) {
  const int file = system::open(path.c_str(), O_RDONLY);
  if (file < 0) return {};
  std::string text;
  std::array<char, 4096> room{};
  for (std::string_view part; !(part = system::read_at(file, text.size(), room)).empty();) text += part;
  system::close(file);
  return text;
}

void tell_user(const std::string& text) {
  std::string line = "ranksight: " + text;
  for (char& c : line) c = static_cast<unsigned char>(c) < ' ' || c == '\x7F' ? '?' : c;
  line += '\n';
  ::syscall(SYS_write, STDERR_FILENO, line.data(), line.size());
}

}  // namespace ranksight::probe
