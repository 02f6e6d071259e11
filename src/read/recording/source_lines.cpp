#include "read/recording/source_lines.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "symbols/module.hpp"

namespace ranksight::recording {
namespace {

using SitesByAddress = std::map<std::uint64_t, SiteId>;

constexpr Flaw changed_program{"changed_program", "program or library",
                               "gone or rebuilt since the run, so its call sites have no source lines"};
constexpr Flaw no_libdw{"no_libdw", "", "this ranksight was built without libdw, so call sites have no source lines"};

SiteId offset_site(std::string_view start, std::uint64_t offset, SiteTable& table) {
  return table.intern(fmt::format("{}+{:#x}", start, offset), 0);
}

// Code without line tables gets a site such as "Comm::forward+0x4b".
SiteId site_of_call(symbols::Module& code, std::uint64_t return_address, SiteTable& table) {
  const std::uint64_t within_call = return_address - 1;
  if (const auto [file, line] = code.line_at(within_call); !file.empty()) return table.intern(file, line);
  const std::optional<symbols::Symbol> routine = code.symbol_at(within_call);
  if (!routine) return SiteId::none;
  return offset_site(routine->name.substr(0, routine->name.find('(', 1)), return_address - routine->address, table);
}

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
    const auto code = symbols::open_module(module.path, module.build_id, trace.consulted);
    if (!symbols::can_open_modules()) {
      trace.diagnostics.note(no_libdw);
    } else if (!code) {
      trace.diagnostics.note(changed_program, {0, 0, module.path});
    }
    for (auto& [address, site] : sites) {
      if (code) site = site_of_call(*code, address, trace.sites);
      if (site == SiteId::none) site = offset_site(file_name(module.path), address, trace.sites);
    }
  }
  for_each_call([](Call& call, SiteId site) { call.site = site; });
}

}  // namespace ranksight::recording
