#include "probe/preload/loaded.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers
namespace ranksight::probe {

std::vector<LoadedModule> LoadedModule::all() {
  std::vector<LoadedModule> modules;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* found) {
        static_cast<std::vector<LoadedModule>*>(found)->emplace_back(*info);
        return 0;
      },
      &modules);
  return modules;
}

LoadedModule::LoadedModule(const dl_phdr_info& info)
    : path_(info.dlpi_name), base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  for (const ElfW(Phdr) & segment : segments_) {
    if (segment.p_type != PT_LOAD) continue;
    begin_ = std::min(begin_, base_ + segment.p_vaddr);
    end_ = std::max(end_, base_ + segment.p_vaddr + segment.p_memsz);
  }
}

bool LoadedModule::is_preload() const { return holds(reinterpret_cast<void*>(file_of)); }

LibraryHandle LoadedModule::open() const {
  return {path_.empty() ? nullptr : ::dlopen(path_.c_str(), RTLD_LAZY | RTLD_NOLOAD), ::dlclose};
}

// Of the dynamic section; 0 if it has none with that tag.
ElfW(Xword) LoadedModule::entry(ElfW(Sxword) tag) const {
  const auto dynamic = std::ranges::find(segments_, ElfW(Word){PT_DYNAMIC}, &ElfW(Phdr)::p_type);
  if (dynamic == segments_.end()) return 0;
  const auto* at = reinterpret_cast<const ElfW(Dyn)*>(base_ + dynamic->p_vaddr);
  while (at->d_tag != DT_NULL && at->d_tag != tag) ++at;
  return at->d_tag == tag ? at->d_un.d_val : 0;
}

// The loader adds the base to such an entry only where it can write to the section.
template <class Value>
Value* LoadedModule::table(ElfW(Sxword) tag) const {
  const std::uintptr_t address = entry(tag);
  return reinterpret_cast<Value*>(address == 0 || address - begin_ < size() ? address : base_ + address);
}

template <class Visit>
void LoadedModule::for_each_use(Visit visit) const {
  const auto* const symbols = table<ElfW(Sym)>(DT_SYMTAB);
  const char* const names = table<char>(DT_STRTAB);
  const auto visit_table = [&](ElfW(Sxword) tag, ElfW(Sxword) size_tag, std::size_t nameless) {
    for (const ElfW(Rela) & use :
         std::span(table<ElfW(Rela)>(tag), entry(size_tag) / sizeof(ElfW(Rela))).subspan(nameless)) {
      const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(use.r_info)];
      if (symbol.st_name == 0 || use.r_addend != 0) continue;
      visit(Import{names + symbol.st_name, ELF64_ST_BIND(symbol.st_info) == STB_WEAK,
                   reinterpret_cast<void**>(base_ + use.r_offset)},
            symbol.st_shndx != SHN_UNDEF);
    }
  };
  visit_table(DT_RELA, DT_RELASZ, entry(DT_RELACOUNT));
  if (entry(DT_PLTREL) == DT_RELA) visit_table(DT_JMPREL, DT_PLTRELSZ, 0);
}

std::vector<Import> LoadedModule::imports() const {
  std::vector<Import> found;
  for_each_use([&](const Import& use, bool is_own) {
    if (!is_own) found.push_back(use);
  });
  return found;
}

bool LoadedModule::uses(std::string_view symbol) const {
  bool is_used = false;
  for_each_use([&](const Import& use, bool /*is_own*/) { is_used = is_used || use.name == symbol; });
  return is_used;
}

void LoadedModule::overwrite(void* place, std::uintptr_t word) const {
  const auto page_size = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(place) / page_size * page_size;
  int protection = PROT_READ;
  bool is_protected_later = false;
  for (const ElfW(Phdr) & segment : segments_) {
    const std::uintptr_t first = base_ + segment.p_vaddr;
    if (reinterpret_cast<std::uintptr_t>(place) - first >= segment.p_memsz) continue;
    if (segment.p_type == PT_GNU_RELRO) is_protected_later = page + page_size <= first + segment.p_memsz;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) protection |= PROT_EXEC;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) protection |= PROT_WRITE;
  }
  if (is_protected_later) protection = PROT_READ;
  if (::mprotect(reinterpret_cast<void*>(page), page_size, protection | PROT_WRITE) != 0) return;
  std::memcpy(place, &word, sizeof word);
  ::mprotect(reinterpret_cast<void*>(page), page_size, protection);
}

void LoadedModule::rebind(const Import& import, void* address) const {
  overwrite(static_cast<void*>(import.slot), reinterpret_cast<std::uintptr_t>(address));
}

// The loader passes over a symbol whose value is 0. The second word of the older hash table is the number of symbols.
void LoadedModule::stop_exporting(bool (*is_unwanted)(const char* name)) const {
  for (ElfW(Sym) & symbol : std::span(table<ElfW(Sym)>(DT_SYMTAB), table<Elf_Symndx>(DT_HASH)[1])) {
    if (symbol.st_value != 0 && is_unwanted(table<char>(DT_STRTAB) + symbol.st_name)) overwrite(&symbol.st_value, 0);
  }
}

std::ptrdiff_t modules_at_start() {
  static const std::ptrdiff_t count = std::ssize(LoadedModule::all());
  return count;
}

const char* file_of(const void* address) {
  Dl_info info{};
  return ::dladdr(address, &info) != 0 && info.dli_fname ? info.dli_fname : "";
}

// The linker defines these two.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start, _end;  // NOLINT(readability-identifier-naming)

bool lies_in_preload(const void* address) {
  const auto* const byte = static_cast<const char*>(address);
  return std::less_equal()(&__ehdr_start, byte) && std::less()(byte, &_end);
}

}  // namespace ranksight::probe
// NOLINTEND(performance-no-int-to-ptr)
