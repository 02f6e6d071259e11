#include "probe/preload/choice.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {
namespace {

const char* file_of(const void* address) {
  Dl_info info{};
  return ::dladdr(address, &info) != 0 && info.dli_fname ? info.dli_fname : "";
}

// An interpreter may have loaded its MPI where only the calling module sees it.
void* find_symbol(const char* symbol, const void* caller) {
  if (void* const next = ::dlsym(RTLD_NEXT, symbol)) return next;
  void* const module = ::dlopen(file_of(caller), RTLD_LAZY | RTLD_NOLOAD);
  void* const found = module ? ::dlsym(module, symbol) : nullptr;
  return found && file_of(found) != file_of(reinterpret_cast<void*>(file_of)) ? found : nullptr;
}

std::string version_of_mpi(void* get_version) {
  constexpr std::size_t longest_version = 16384;
  std::string version(longest_version, '\0');
  int size = 0;
  if (get_version) reinterpret_cast<int (*)(char*, int*)>(get_version)(version.data(), &size);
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

}  // namespace

RealRoutine real_routine(const char* symbol, const void* caller) {
  if (void* const real = find_symbol(symbol, caller)) return reinterpret_cast<RealRoutine>(real);
  tell_user(std::string("the program calls ") + symbol + ", which none of its libraries has.");
  ::_exit(127);
}

Record chosen_recorder(const void* caller) {
  void* const get_version = find_symbol("PMPI_Get_library_version", caller);
  const std::string version = version_of_mpi(get_version);
  const std::string family = family_of(version, file_of(get_version));
  std::string why = "The recorder works with MPICH, Open MPI and their kin";
  if (!family.empty()) {
    // A recorder links no MPI, and takes the program's.
    ::dlopen(file_of(get_version), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    const std::filesystem::path path =
        std::filesystem::path(file_of(reinterpret_cast<void*>(file_of))).replace_filename("recorder-" + family + ".so");
    if (void* const recorder = ::dlopen(path.c_str(), RTLD_NOW))
      return reinterpret_cast<Record>(::dlsym(recorder, record_symbol));
    why = std::string(::dlerror()) + ". Build ranksight with that MPI's mpicc on the path";
  }
  if (Launch::of_this_process().rank == 0) {
    tell_user("this program runs unrecorded, since there is no recorder for its MPI, " +
              (version.empty() ? "which has no name" : version) + ". " + why + ".");
  }
  return nullptr;
}

}  // namespace ranksight::probe
