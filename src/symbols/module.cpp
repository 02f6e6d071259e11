#include "symbols/module.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include <utility>

#include "probe/journal/modules.hpp"
#include "symbols/debug_files.hpp"
#include "symbols/scopes.hpp"
#include "symbols/shared_dwarf.hpp"
#include "symbols/symbol_table.hpp"

namespace ranksight::symbols {
namespace {

// libdwfl first asks for the debug file, which `offer` holds if there is one. It gets no other file this way.
int hand_over_debug_file(Dwfl_Module* /*module*/, void** offer, const char* /*name*/, Dwarf_Addr /*base*/,
                         const char* /*path*/, const char* /*link*/, GElf_Word /*checksum*/, char** /*found_path*/) {
  const auto* const file = static_cast<const ElfFile*>(std::exchange(*offer, nullptr));
  return file ? file->new_descriptor() : -1;
}

constexpr Dwfl_Callbacks only_files_handed_over = {nullptr, hand_over_debug_file, ::dwfl_offline_section_address,
                                                   nullptr};

class DwflModule final : public Module {
 public:
  DwflModule(ElfFile program, DebugFiles files)
      : files_(std::move(files)),
        program_(std::move(program)),
        debug_file_(program_.has_dwarf() ? std::nullopt : files_.stripped_from(program_)) {
    const int descriptor = program_.new_descriptor();
    if (session_) module_ = ::dwfl_report_elf(session_.get(), "", program_.path().c_str(), descriptor, 0, true);
    if (!module_) {
      ::close(descriptor);
      return;
    }
    ::dwfl_report_end(session_.get(), nullptr, nullptr);
    void** offer = nullptr;
    ::dwfl_module_info(module_, &offer, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    *offer = debug_file_ ? &*debug_file_ : nullptr;
    if (Dwarf* const dwarf = ::dwfl_module_getdwarf(module_, &bias_)) list_units(dwarf);
  }

  std::vector<StackFrame> frames_at(std::uint64_t address) override {
    SourceLine place = line_at(address);
    std::vector<StackFrame> frames;
    if (Unit* const unit = unit_at(address)) frames = scopes_of(*unit).frames_at(address - bias_, place);
    if (frames.empty()) frames.push_back({"", std::move(place)});
    StackFrame& outermost = frames.back();
    if (outermost.function.empty()) outermost.function = symbol_at(address).value_or(Symbol{}).name;
    if (frames.size() == 1 && outermost.function.empty() && outermost.place.file.empty()) return {};
    return frames;
  }

  SourceLine line_at(std::uint64_t address) override {
    Unit* const unit = unit_at(address);
    Dwarf_Line* const row = unit ? ::dwarf_getsrc_die(&unit->entry, address - bias_) : nullptr;
    const char* const file = row ? ::dwarf_linesrc(row, nullptr, nullptr) : nullptr;
    int line = 0;
    if (!file || ::dwarf_lineno(row, &line) != 0) return {};
    return {file, static_cast<std::uint64_t>(line)};
  }

  std::optional<Symbol> symbol_at(std::uint64_t address) override {
    if (!symbols_) symbols_.emplace(program_, module_);
    return symbols_->at(address);
  }

 private:
  struct Unit {
    Dwarf_Die entry;
    bool is_split;
    std::optional<Scopes> scopes{};
  };

  const ElfFile& dwarf_file() const { return debug_file_ ? *debug_file_ : program_; }

  // By their own ranges: libdwfl finds a unit only through .debug_aranges, which clang does not write.
  void list_units(Dwarf* dwarf) {
    shared_.emplace(files_.shared_by(dwarf, dwarf_file()));
    ::dwarf_setalt(dwarf, shared_->get());
    Dwarf_Die entry{};
    std::uint8_t type = 0;
    for (Dwarf_CU* at = nullptr; ::dwarf_get_units(dwarf, at, &at, nullptr, &type, &entry, nullptr) == 0;) {
      if (set_code_of(entry, units_.size(), unit_ranges_)) units_.push_back({entry, type == DW_UT_skeleton});
    }
  }

  Unit* unit_at(std::uint64_t address) {
    const std::optional<std::size_t> number = unit_ranges_.at(address - bias_);
    return number ? &units_[*number] : nullptr;
  }

  Scopes& scopes_of(Unit& unit) {
    if (unit.scopes) return *unit.scopes;
    const std::optional<Dwarf_Die> full = unit.is_split ? files_.split_from(unit.entry, dwarf_file()) : std::nullopt;
    return unit.scopes.emplace(full.value_or(unit.entry));
  }

  DebugFiles files_;
  ElfFile program_;
  std::optional<ElfFile> debug_file_;
  std::optional<SharedDwarf> shared_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{::dwfl_begin(&only_files_handed_over), ::dwfl_end};
  Dwfl_Module* module_ = nullptr;
  Dwarf_Addr bias_ = 0;  // of the program's addresses over those in its debug information
  std::vector<Unit> units_;
  RangeMap unit_ranges_;
  std::optional<SymbolTable> symbols_;
};

}  // namespace

bool can_open_modules() { return true; }

std::unique_ptr<Module> open_module(const std::string& path, const std::string& build_id,
                                    std::vector<FileState>& consulted, const std::string& debug_root) {
  consulted.push_back(FileState::of(path));
  std::optional<ElfFile> program = ElfFile::open(path);
  if (!program) return nullptr;
  const std::string own_id = program->build_id();
  if (build_id != (own_id.empty() ? probe::stamp_of(path) : own_id)) return nullptr;
  return std::make_unique<DwflModule>(std::move(*program), DebugFiles(debug_root, consulted));
}

std::unique_ptr<Module> open_kept_names(const std::string& path, std::vector<FileState>& consulted) {
  consulted.push_back(FileState::of(path));
  std::optional<ElfFile> copy = ElfFile::open(path);
  return copy ? std::make_unique<DwflModule>(std::move(*copy), DebugFiles(system_debug_root, consulted)) : nullptr;
}

}  // namespace ranksight::symbols
