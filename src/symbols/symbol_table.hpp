#pragma once

#include <elfutils/libdwfl.h>

#include "symbols/elf_file.hpp"
#include "symbols/module.hpp"
#include "symbols/range_map.hpp"

namespace ranksight::symbols {

// The functions that a module's symbols name. libdwfl's own lookup goes through all of them for each address.
class SymbolTable {
 public:
  // Of several names for one address, the first in the program itself counts, so a debug file changes no answer.
  SymbolTable(const ElfFile& program, Dwfl_Module* module);

  std::optional<Symbol> at(std::uint64_t address) const;

 private:
  struct Entry {
    const char* name;
    std::uint64_t address;
    std::uint64_t size;
  };

  void add(const char* name, const GElf_Sym& symbol, std::uint64_t address);

  std::vector<Entry> entries_;
  RangeMap ranges_;
};

}  // namespace ranksight::symbols
