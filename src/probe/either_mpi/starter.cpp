// In the portable package, bin/ranksight-mpi and bin/ranksight-fabric are this program. It finds the site's MPI, and
// becomes the build of its own name for that MPI's family, which is linked to no MPI.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>
#include <vector>

#include "probe/mpi_identity.hpp"

namespace {

namespace fs = std::filesystem;

std::string setting(const char* variable) {
  const char* const value = std::getenv(variable);
  return value ? value : "";
}

std::vector<fs::path> folders_in(const char* variable) {
  std::vector<fs::path> folders;
  std::istringstream list(setting(variable));
  for (std::string folder; std::getline(list, folder, ':');) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  return folders;
}

// A launcher tells its family, or at least what it prefers.
std::vector<std::string> library_names() {
  const std::string open_mpi = "libmpi.so.40";
  if (!setting("OMPI_COMM_WORLD_SIZE").empty()) return {open_mpi};
  std::vector<std::string> names = {"libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12"};
  if (setting("MPI_LOCALNRANKS").empty())
    names.insert(setting("PMIX_RANK").empty() ? names.end() : names.begin(), open_mpi);
  return names;
}

// Those of loaded modules come before the system's.
std::vector<fs::path> candidates() {
  if (const std::string named = setting("RANKSIGHT_MPI_LIBRARY"); !named.empty()) return {named};
  std::vector<fs::path> folders = folders_in("LD_LIBRARY_PATH");
  for (const fs::path& folder : folders_in("PATH")) {
    if (::access((folder / "mpiexec").c_str(), X_OK) != 0) continue;
    folders.insert(folders.end(), {folder / "../lib", folder / "../lib64"});
    break;  // a later one is not the user's choice
  }
  folders.emplace_back();
  std::vector<fs::path> paths;
  for (const fs::path& folder : folders) {
    for (const std::string& name : library_names()) paths.push_back(folder / name);
  }
  return paths;
}

std::string start(const fs::path& own, char** words) {
  for (const fs::path& library : candidates()) {
    void* const mpi = ::dlopen(library.c_str(), RTLD_LAZY);
    if (!mpi) continue;
    const std::string family = ranksight::probe::MpiIdentity::of(::dlsym(mpi, "PMPI_Get_library_version")).family();
    if (family.empty()) {
      return library.string() +
             " is of neither MPICH's family nor Open MPI's. Build ranksight from source with that MPI.";
    }
    const std::string others = setting("LD_PRELOAD");
    ::setenv("LD_PRELOAD", ((others.empty() ? "" : others + ":") + library.string()).c_str(), 1);
    const fs::path program = own.parent_path().parent_path() / "lib/ranksight" / family / own.filename();
    ::execv(program.c_str(), words);
    return program.string() + ": " + std::strerror(errno) + ". Keep lib/ beside bin/.";
  }
  return "no MPI was found that fits the launcher. Load your MPI's module, or set RANKSIGHT_MPI_LIBRARY to the path of "
         "its libmpi.so.";
}

}  // namespace

int main(int /*count*/, char** words) {
  std::error_code unreadable;
  const std::string failure = start(fs::read_symlink("/proc/self/exe", unreadable), words);
  std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, failure.c_str());
  return 1;
}
