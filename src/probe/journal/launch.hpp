// What a process can tell of its job without talking to the other ranks.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace ranksight::probe {

struct Launch {
  std::string run;  // the same on all ranks that one launcher started
  std::uint64_t rank = 0;
  std::uint64_t ranks = 0;   // 0 if unknown
  bool is_launched = false;  // by a launcher that is known here

  static Launch of_this_process();

  // For a process whose MPI says that it is this rank.
  static Launch of_rank(std::uint64_t rank, std::uint64_t ranks);
};

// A launcher's own variables come before those of the batch system that it runs in.
inline constexpr std::array rank_variables = {"OMPI_COMM_WORLD_RANK", "PMI_RANK",    "PMI_ID",      "PMIX_RANK",
                                              "PALS_RANKID",          "ALPS_APP_PE", "SLURM_PROCID"};

// Open MPI passes every variable that starts so on to other nodes.
constexpr const char* forwarded_prefix = "OMPI_";

// Differs for each start of MPICH's launcher under the recorder.
constexpr const char* launch_mark_variable = "RANKSIGHT_LAUNCH";

// What `ranksight record` tells: an id of its own, and the process that it becomes.
constexpr const char* origin_variable = "RANKSIGHT_ORIGIN";
constexpr const char* root_variable = "RANKSIGHT_ROOT";

constexpr std::uint64_t default_size_cap = std::uint64_t{32} << 20U;

// Empty if it is not set.
std::string setting(const char* variable);

// All of a small file; empty if it cannot be read.
std::string text_of(const std::string& path);

// One line on standard error.
void tell_user(const std::string& text);

}  // namespace ranksight::probe
