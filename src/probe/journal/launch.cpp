#include "probe/journal/launch.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "probe/journal/gauges.hpp"

namespace ranksight::probe {
namespace {

// A launcher's own variables come before those of the batch system that it runs in.
constexpr std::array rank_variables = {"OMPI_COMM_WORLD_RANK", "PMI_RANK",    "PMI_ID",      "PMIX_RANK",
                                       "PALS_RANKID",          "ALPS_APP_PE", "SLURM_PROCID"};
constexpr std::array size_variables = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
constexpr std::array launch_variables = {"OMPI_MCA_orte_precondition_transports", "PMIX_NAMESPACE", "PMI_JOBID",
                                         "PALS_APID", "ALPS_APP_ID"};
constexpr std::array job_variables = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"};

template <class Variables>
std::string first_setting(const Variables& variables) {
  for (const char* variable : variables) {
    if (std::string value = setting(variable); !value.empty()) return value;
  }
  return {};
}

// MPICH's launcher names no job, but tells each node's proxy where to reach it.
std::string hydra_address() {
  constexpr int most_ancestors = 8;
  std::string process = std::to_string(::getppid());
  for (int up = 0; up < most_ancestors; ++up) {
    std::ifstream arguments("/proc/" + process + "/cmdline");
    for (std::string word; std::getline(arguments, word, '\0');) {
      if ((word == "--control-port" || word == "--upstream-port") && std::getline(arguments, word, '\0')) return word;
    }
    std::ifstream status("/proc/" + process + "/status");
    for (std::string word; status >> word && word != "PPid:";) {
    }
    if (!(status >> process)) break;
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
  std::string launch = first_setting(launch_variables);
  if (launch.empty()) launch = hydra_address();
  if (launch.empty()) launch = setting("SLURM_STEP_ID");
  return {short_id(first_setting(job_variables) + " " + launch), std::strtoull(rank.c_str(), nullptr, 10),
          std::strtoull(first_setting(size_variables).c_str(), nullptr, 10)};
}

std::string setting(const char* variable) {
  const char* const value = std::getenv(variable);
  return value ? value : "";
}

void tell_user(const std::string& text) {
  std::string line = "ranksight: " + text;
  for (char& c : line) c = static_cast<unsigned char>(c) < ' ' || c == '\x7F' ? '?' : c;
  std::fputs((line + "\n").c_str(), stderr);
}

}  // namespace ranksight::probe
