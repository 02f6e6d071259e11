#include "symbols/symbol_table.hpp"

#include "model/functions.hpp"

namespace ranksight::symbols {

SymbolTable::SymbolTable(const ElfFile& program, Dwfl_Module* module) {
  GElf_Sym symbol{};
  for (Elf_Scn* section = nullptr; (section = ::elf_nextscn(program.elf(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (!::gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)) continue;
    Elf_Data* const symbols = ::elf_getdata(section, nullptr);
    for (int number = 0; ::gelf_getsym(symbols, number, &symbol) != nullptr; ++number)
      add(::elf_strptr(program.elf(), header.sh_link, symbol.st_name), symbol, symbol.st_value);
  }
  // libdwfl adds those of the debug file, or of the compressed table that some distributions leave in a program.
  const int count = program.has_all_symbols() ? 0 : ::dwfl_module_getsymtab(module);
  for (int number = 0; number < count; ++number) {
    GElf_Addr address = 0;
    const char* const name = ::dwfl_module_getsym_info(module, number, &symbol, &address, nullptr, nullptr, nullptr);
    add(name, symbol, address);
  }
  for (std::size_t number = entries_.size(); number-- > 0;)
    ranges_.set(entries_[number].address, entries_[number].address + entries_[number].size, number);
}

void SymbolTable::add(const char* name, const GElf_Sym& symbol, std::uint64_t address) {
  if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
    entries_.push_back({name, address, symbol.st_size});
}

std::optional<Symbol> SymbolTable::at(std::uint64_t address) const {
  const std::optional<std::size_t> number = ranges_.at(address);
  if (!number) return std::nullopt;
  return Symbol{demangled(entries_[*number].name), entries_[*number].address};
}

}  // namespace ranksight::symbols
