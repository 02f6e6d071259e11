#include "probe/preload/choice.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include "probe/journal/launch.hpp"
#include "probe/mpi_identity.hpp"
#include "probe/preload/imports.hpp"
#include "probe/preload/kept_names.hpp"
#include "probe/preload/loaded.hpp"
#include "probe/watch/watch.hpp"

namespace ranksight::probe {
namespace {

// Empty if there is none.
std::string recorder_path(const MpiIdentity& identity) {
  const std::string preload = file_of(reinterpret_cast<void*>(file_of));
  const std::string folder = preload.substr(0, preload.rfind('/') + 1);
  if (std::string own = folder + identity.own_recorder(RANKSIGHT_EDITION); ::access(own.c_str(), R_OK) == 0) return own;
  return identity.family().empty() ? "" : folder + "recorder-" + identity.family() + ".so";
}

Record load_recorder(const char* library) {
  void* const mpi = ::dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (!mpi) return nullptr;
  withdraw_wrappers_missing_from(mpi);
  Watch::of_process().look_for_python();
  const MpiIdentity identity = MpiIdentity::of(::dlsym(mpi, "PMPI_Get_library_version"));
  std::string why;
  if (const std::string path = recorder_path(identity); !path.empty()) {
    void* const recorder = ::dlopen(path.c_str(), RTLD_NOW);
    void* const start = recorder ? ::dlsym(recorder, start_symbol) : nullptr;
    if (const Record record =
            start ? reinterpret_cast<StartRecorder>(start)(mpi, journal_with_names, Watch::of_process()) : nullptr)
      return record;
    why = std::string(" (") + (start ? "it lacks routines of MPI 3" : ::dlerror()) + ")";
  }
  tell_of_no_recorder((identity.version.empty() ? "which has no name" : identity.version) + why +
                      ". To make one, run ranksight-build-recorder with that MPI's mpicc on the PATH");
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
