// Which MPI a process has.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <cctype>
#include <string>

namespace ranksight::probe {

struct MpiIdentity {
  std::string version;  // its first line; empty if it has none
  std::string library;  // without its folder

  // `get_version` is PMPI_Get_library_version, which takes the same arguments in every MPI and needs no MPI_Init.
  static MpiIdentity of(void* get_version) {
    constexpr std::size_t longest_version = 16384;
    Dl_info place{};
    if (!get_version || ::dladdr(get_version, &place) == 0) return {};
    std::string text(longest_version, '\0');
    int size = 0;
    reinterpret_cast<int (*)(char*, int*)>(get_version)(text.data(), &size);
    const std::string path = place.dli_fname;
    return {text.substr(0, text.find_first_of(std::string_view("\n,\0", 3))), path.substr(path.rfind('/') + 1)};
  }

  // "mpich", "openmpi", or empty. MPIs of one family have the same handles and constants.
  std::string family() const {
    if (library.starts_with("libmpi_abi")) return {};
    if (version.starts_with("Open MPI")) return "openmpi";
    for (const char* maker : {"MPICH", "MVAPICH", "Intel(R) MPI"}) {
      if (version.find(maker) != std::string::npos) return "mpich";
    }
    return {};
  }

  // The file of a recorder that is built for this very MPI. It shares types with the preload, so it is of one `edition`
  // of the source.
  std::string own_recorder(const std::string& edition) const {
    std::string name = library + " " + version.substr(0, 100);
    std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    return "recorder_for_" + name + "_" + edition + ".so";
  }
};

}  // namespace ranksight::probe
