#pragma once

#include <elfutils/libdw.h>

#include "symbols/elf_file.hpp"

namespace ranksight::symbols {

// What a module's debug information shares with others, in a file that dwz made. libdw must always be given one, since
// it would otherwise open whatever the module names, of any build. So without a file, this holds nothing.
class SharedDwarf {
 public:
  explicit SharedDwarf(std::optional<ElfFile> file);
  SharedDwarf(const SharedDwarf&) = delete;
  SharedDwarf& operator=(const SharedDwarf&) = delete;

  Dwarf* get() const { return dwarf_.get(); }

 private:
  std::optional<ElfFile> file_;
  std::string blank_bytes_;
  OwnedElf blank_{nullptr, ::elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, ::dwarf_end};
};

}  // namespace ranksight::symbols
