#include "read/recording/source_lines.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/hash_map.hpp"
#include "base/text.hpp"
#include "probe/journal/modules.hpp"
#include "symbols/module.hpp"

namespace ranksight::recording {
namespace {

constexpr Flaw changed_program{"changed_program", "program or library",
                               "gone or rebuilt since the run, so it has no source lines and no function names"};
constexpr Flaw no_libdw{"no_libdw", "",
                        "this ranksight was built without libdw, so there are no source lines and no function names"};

// Code without line tables gets a site such as "Comm::forward+0x4b", with the offset of the call's return.
SiteId site_at(symbols::Module* code, const Module& module, std::uint64_t address, SiteTable& table) {
  if (const auto [file, line] = code ? code->line_at(address) : symbols::SourceLine{}; !file.empty())
    return table.intern(file, line);
  const symbols::Symbol whole{std::string(file_name(module.path))};
  const symbols::Symbol routine = code ? code->symbol_at(address).value_or(whole) : whole;
  return table.intern(
      fmt::format("{}+{:#x}", routine.name.substr(0, routine.name.find('(', 1)), address + 1 - routine.address), 0);
}

std::vector<SourceFrame> frames_at(symbols::Module* code, const Module& module, std::uint64_t address,
                                   SiteTable& table) {
  const Provenance of_module = provenance_of_module(module.path);
  std::vector<SourceFrame> frames;
  for (const auto& [function, place] : code ? code->frames_at(address) : std::vector<symbols::StackFrame>()) {
    if (function.empty()) continue;
    SourceFrame frame{plain_function_name(function, place.file), of_module, SiteId::none, true};
    if (of_module == Provenance::program && is_library_source(place.file)) frame.provenance = Provenance::library;
    if (is_openmp_function(function)) frame.provenance = Provenance::openmp;
    if (!place.file.empty()) frame.line = table.intern(place.file, place.line);
    frames.insert(frames.begin(), std::move(frame));
  }
  const std::string_view name = file_name(module.path);
  if (frames.empty()) {
    frames.push_back({.name = name.starts_with('[') ? std::string(name) : fmt::format("[{}]", name),
                      .provenance = of_module,
                      .has_name = false});
  }
  frames.front().is_inlined = false;
  return frames;
}

// Returns the file that it has read: the module itself, or the names that are kept of it in the recording's folder.
std::string look_up(const Module& module, const std::string& folder, std::map<std::uint64_t, Sources::Known>& spots,
                    Trace& trace) {
  const bool is_file = module.path.starts_with('/');
  std::string path = module.path;
  std::vector<FileState> never_changed;
  auto code = is_file ? symbols::open_module(path, module.build_id, trace.consulted) : nullptr;
  // Earlier recordings name the copy by a hash.
  for (const std::string& kept : {probe::kept_names_path(folder, module.build_id),
                                  fmt::format("{}/.names-{:016x}", folder, hash_bytes(module.build_id))}) {
    if (code || !is_file) break;
    code = symbols::open_kept_names(kept, never_changed);
    if (code) path = kept;
  }
  if (!symbols::can_open_modules()) {
    trace.diagnostics.note(no_libdw);
  } else if (!code && is_file && provenance_of_module(module.path) == Provenance::program) {
    trace.diagnostics.note(changed_program, {0, 0, module.path});
  }
  for (auto& [address, known] : spots)
    known = {frames_at(code.get(), module, address, trace.sites), site_at(code.get(), module, address, trace.sites)};
  return path;
}

Sources::Known known_of_script(const Spot& spot, SiteTable& table) {
  const SiteId line = table.intern(spot.file, spot.line);
  const std::string name =
      spot.function.starts_with('<') ? fmt::format("{} {}", spot.function, file_name(spot.file)) : spot.function;
  return {{{name, is_library_source(spot.file) ? Provenance::library : Provenance::program, line}}, line};
}

Time modified_at(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec : 0;
}

void note_files(const Sources::Known& known, Time built, const SiteTable& table,
                std::map<std::string, Time, std::less<>>& files) {
  const auto note = [&](SiteId id) {
    if (const Site& site = table[id]; site.line > 0 && !files.contains(site.file)) files.emplace(site.file, built);
  };
  note(known.site);
  for (const SourceFrame& frame : known.frames) note(frame.line);
}

void note_files_of(const auto& spots, Time built, const SiteTable& table,
                   std::map<std::string, Time, std::less<>>& files) {
  for (const auto& [address, known] : spots) note_files(known, built, table, files);
}

}  // namespace

Sources::Sources(std::span<Process> processes, Trace& trace) {
  const auto of_call = [&](const Process& process, const Call& call) -> Known& {
    return modules_[process.modules[call.module - 1]][call.return_address - 1];
  };
  for (const Process& process : processes) {
    for (const Call& call : process.calls) {
      if (call.module > 0) of_call(process, call);
    }
    for (const Spot& spot : process.spots) {
      if (spot.module > 0) modules_[process.modules[spot.module - 1]][spot.address];
      if (!spot.is_script()) continue;
      const auto [known, is_new] =
          scripts_.try_emplace({spot.function, spot.file, spot.line}, known_of_script(spot, trace.sites));
      if (is_new) note_files(known->second, process.start, trace.sites, files);
    }
  }
  for (auto& [module, spots] : modules_) {
    const std::string path = look_up(module, processes.front().folder, spots, trace);
    note_files_of(spots, modified_at(path), trace.sites, files);
  }
  for (Process& process : processes) {
    for (Call& call : process.calls) call.site = call.module > 0 ? of_call(process, call).site : SiteId::none;
  }
}

const Sources::Known& Sources::at(const Process& process, const Spot& spot) const {
  if (spot.module > 0) return modules_.at(process.modules[spot.module - 1]).at(spot.address);
  return spot.is_script() ? scripts_.at({spot.function, spot.file, spot.line}) : unknown_;
}

}  // namespace ranksight::recording
