#include "probe/preload/choice.hpp"

#include <dlfcn.h>

#include "probe/journal/launch.hpp"
#include "probe/preload/imports.hpp"
#include "probe/preload/loaded.hpp"
#include "probe/watch/watch.hpp"

namespace ranksight::probe {
namespace {

std::string version_of(void* mpi) {
  constexpr std::size_t longest_version = 16384;
  std::string version(longest_version, '\0');
  int size = 0;
  if (void* const get_version = ::dlsym(mpi, "PMPI_Get_library_version"))
    reinterpret_cast<int (*)(char*, int*)>(get_version)(version.data(), &size);
  return version.substr(0, version.find_first_of(std::string_view("\n,\0", 3)));
}

// MPIs of one family have the same handles and constants.
std::string family_of(const std::string& version, std::string_view library) {
  if (library.find("libmpi_abi") != std::string_view::npos) return {};
  if (version.starts_with("Open MPI")) return "openmpi";
  for (const char* maker : {"MPICH", "MVAPICH", "Intel(R) MPI"}) {
    if (version.find(maker) != std::string::npos) return "mpich";
  }
  return {};
}

Record load_recorder(const char* library) {
  void* const mpi = ::dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (!mpi) return nullptr;
  withdraw_wrappers_missing_from(mpi);
  Watch::of_process().look_for_python();
  const std::string version = version_of(mpi);
  const std::string family = family_of(version, library);
  std::string why = "The recorder works with MPICH, Open MPI and their kin";
  if (!family.empty()) {
    const std::string preload = file_of(reinterpret_cast<void*>(file_of));
    const std::string path = preload.substr(0, preload.rfind('/') + 1) + "recorder-" + family + ".so";
    void* const recorder = ::dlopen(path.c_str(), RTLD_NOW);
    void* const start = recorder ? ::dlsym(recorder, start_symbol) : nullptr;
    if (const Record record =
            start ? reinterpret_cast<StartRecorder>(start)(mpi, own_journal, Watch::of_process()) : nullptr)
      return record;
    why = std::string(start ? "It lacks routines of MPI 3" : ::dlerror()) +
          ". Build ranksight with that MPI's mpicc on the path";
  }
  tell_of_no_recorder((version.empty() ? "which has no name" : version) + ". " + why);
  return nullptr;
}

}  // namespace

Record recorder_for(const void* profiled_init) {
  if (!profiled_init) return nullptr;
  static const void* const first = profiled_init;
  static const Record record = load_recorder(file_of(first));
  return profiled_init == first ? record : nullptr;
}

void tell_of_no_recorder(const std::string& which_mpi) {
  if (Launch::of_this_process().rank == 0)
    tell_user("this program runs unrecorded, since there is no recorder for its MPI, " + which_mpi + ".");
}

}  // namespace ranksight::probe
