#include "read/recording/source_lines.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>

#include "base/text.hpp"
#include "probe/journal/modules.hpp"

#if RANKSIGHT_HAS_LIBDW
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>
#endif

namespace ranksight::recording {
namespace {

using SitesByAddress = std::map<std::uint64_t, SiteId>;

#if RANKSIGHT_HAS_LIBDW
constexpr Flaw changed_program{"changed_program", "program or library",
                               "gone or rebuilt since the run, so its call sites have no source lines"};

// A return address is that of the instruction after the call.
void find_lines_in(Dwarf_Die& unit, SitesByAddress& sites, SiteTable& table) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = ::dwarf_ranges(&unit, next, &base, &begin, &end)) > 0;) {
    for (auto site = sites.upper_bound(begin); site != sites.end() && site->first <= end; ++site) {
      Dwarf_Line* const row = ::dwarf_getsrc_die(&unit, site->first - 1);
      const char* const file = row ? ::dwarf_linesrc(row, nullptr, nullptr) : nullptr;
      int line = 0;
      if (file && ::dwarf_lineno(row, &line) == 0) site->second = table.intern(file, static_cast<std::uint64_t>(line));
    }
  }
}

// For code without line tables: "Comm::forward+0x4b". A stripped library still names the routines that it exports.
void find_routines(Elf* elf, SitesByAddress& sites, SiteTable& table) {
  for (Elf_Scn* section = nullptr; (section = ::elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    if (!::gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)) continue;
    Elf_Data* const symbols = ::elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    for (int number = 0; ::gelf_getsym(symbols, number, &symbol) != nullptr; ++number) {
      const char* const name = ::elf_strptr(elf, header.sh_link, symbol.st_name);
      if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      for (auto site = sites.upper_bound(symbol.st_value);
           site != sites.end() && site->first - symbol.st_value <= symbol.st_size; ++site) {
        if (site->second != SiteId::none) continue;
        const std::string routine = demangled(name);
        site->second = table.intern(
            fmt::format("{}+{:#x}", routine.substr(0, routine.find('(', 1)), site->first - symbol.st_value), 0);
      }
    }
  }
}

void find_lines(const Module& module, SitesByAddress& sites, Trace& trace) {
  std::error_code ignored;
  const bool is_file = std::filesystem::is_regular_file(module.path, ignored);
  const File file(is_file ? ::open(module.path.c_str(), O_RDONLY | O_CLOEXEC) : -1, module.path);
  ::elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(::elf_begin(file.descriptor(), ELF_C_READ_MMAP, nullptr), ::elf_end);
  const void* id = nullptr;
  const auto id_size =
      static_cast<std::size_t>(std::max<ssize_t>(0, elf ? ::dwelf_elf_gnu_build_id(elf.get(), &id) : 0));
  const std::string build_id =
      id_size > 0 ? std::string(static_cast<const char*>(id), id_size) : probe::stamp_of(module.path);
  if (!elf || module.build_id != build_id) {
    trace.diagnostics.note(changed_program, {0, 0, module.path});
    return;
  }
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(::dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), ::dwarf_end);
  Dwarf_Die unit{};
  for (Dwarf_CU* at = nullptr; dwarf && ::dwarf_get_units(dwarf.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;)
    find_lines_in(unit, sites, trace.sites);
  find_routines(elf.get(), sites, trace.sites);
}
#else
void find_lines(const Module& /*module*/, SitesByAddress& /*sites*/, Trace& trace) {
  trace.diagnostics.note(
      {"no_libdw", "", "this ranksight was built without libdw, so call sites have no source lines"});
}
#endif

}  // namespace

void resolve_sites(std::span<Process> processes, Trace& trace) {
  std::map<Module, SitesByAddress> modules;
  const auto for_each_call = [&](auto visit) {
    for (Process& process : processes) {
      for (Call& call : process.calls) {
        if (call.module > 0) visit(call, modules[process.modules[call.module - 1]][call.return_address]);
      }
    }
  };
  for_each_call([](const Call& /*call*/, SiteId /*site*/) {});
  for (auto& [module, sites] : modules) {
    trace.consulted.push_back(FileState::of(module.path));
    find_lines(module, sites, trace);
    for (auto& [address, site] : sites) {
      if (site == SiteId::none) site = trace.sites.intern(fmt::format("{}+{:#x}", file_name(module.path), address), 0);
    }
  }
  for_each_call([](Call& call, SiteId site) { call.site = site; });
}

}  // namespace ranksight::recording
