// Under the launcher of another MPI, every process of a program starts as a job of its own. ranksight-mpi uses this
// too.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <string>

namespace ranksight::fabric {

struct WrongLauncher {
  std::string message;

  // The others must end without a failure, or the launcher might kill this one before it has spoken.
  bool is_first_process = false;
};

// After MPI_Init. Empty if MPI sees the processes that were started.
inline std::optional<WrongLauncher> wrong_launcher() {
  struct Launcher {
    const char* name;
    const char* size;
    const char* rank;
  };
  // A launcher's own variables come before those of the batch system that it runs in.
  constexpr auto launchers = std::to_array<Launcher>({
      {"Open MPI's mpiexec", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
      {"the launcher", "PMI_SIZE", "PMI_RANK"},
      {"srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
  });
  const auto number_in = [](const char* variable) {
    const char* const value = std::getenv(variable);
    return value ? std::strtol(value, nullptr, 10) : 0;
  };
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (const Launcher& launcher : launchers) {
    const long started = number_in(launcher.size);
    if (size > 1 || started == 1) break;
    if (started < 1) continue;
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
    int length = 0;
    MPI_Get_library_version(version.data(), &length);
    std::string library = version.data();
    library = library.substr(0, library.find_first_of(",\n"));
    for (char& c : library) c = c == '\t' ? ' ' : c;
    return WrongLauncher{std::string(launcher.name) + " has started " + std::to_string(started) +
                             " processes, but each of them is alone, because this program's MPI (" + library +
                             ") does not work with that launcher. Start it with the mpiexec of its own MPI, or with "
                             "the srun --mpi=TYPE that fits it.",
                         number_in(launcher.rank) == 0};
  }
  return std::nullopt;
}

}  // namespace ranksight::fabric
