#pragma once

#include <elfutils/libdw.h>

#include <filesystem>
#include <functional>
#include <vector>

#include "base/file_state.hpp"
#include "symbols/elf_file.hpp"

namespace ranksight::symbols {

// Finds debug information that is kept outside a program. It takes the place of libdw's own search, which asks
// debuginfod servers, opens whatever a file names, and does not say where it looked.
class DebugFiles {
 public:
  // Each path that is tried is added to `consulted`.
  DebugFiles(std::filesystem::path root, std::vector<FileState>& consulted)
      : root_(std::move(root)), consulted_(consulted) {}

  // What was stripped from `program`: by build id under the root, then by .gnu_debuglink beside the program, in .debug
  // there, and under the root. The file must have the program's build id or, if there is none, the link's checksum.
  std::optional<ElfFile> stripped_from(const ElfFile& program);

  // The file into which dwz moved what `dwarf`, which is in `holder`, shares with other programs.
  std::optional<ElfFile> shared_by(Dwarf* dwarf, const ElfFile& holder);

  // The full unit that -gsplit-dwarf left in a .dwo file. libdw checks that it belongs to `skeleton`.
  std::optional<Dwarf_Die> split_from(Dwarf_Die skeleton, const ElfFile& holder);

 private:
  using Paths = std::vector<std::filesystem::path>;

  Paths by_build_id(std::string_view id) const;
  std::optional<ElfFile> first_of(const Paths& paths, const std::function<bool(const ElfFile&)>& fits);

  std::filesystem::path root_;
  std::vector<FileState>& consulted_;
};

}  // namespace ranksight::symbols
