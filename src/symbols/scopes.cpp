#include "symbols/scopes.hpp"

#include <dwarf.h>

#include <utility>

#include "model/functions.hpp"

namespace ranksight::symbols {
namespace {

// Only the linker's name of a C++ function has its class and its namespace.
std::string function_name(Dwarf_Die& entry) {
  Dwarf_Attribute attribute{};
  for (const unsigned kind : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
    const char* const name = ::dwarf_formstring(::dwarf_attr_integrate(&entry, kind, &attribute));
    if (name != nullptr && std::string_view(name).starts_with("_Z")) return demangled(name);
  }
  const char* const name = ::dwarf_diename(&entry);
  return name ? name : "";
}

std::optional<Dwarf_Word> number_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute{};
  Dwarf_Word number = 0;
  if (::dwarf_formudata(::dwarf_attr(&entry, name, &attribute), &number) != 0) return std::nullopt;
  return number;
}

}  // namespace

bool set_code_of(Dwarf_Die& entry, std::size_t number, RangeMap& ranges) {
  bool has_code = false;
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = ::dwarf_ranges(&entry, next, &base, &begin, &end)) > 0;) {
    if (begin == 0) continue;  // the linker has dropped this code
    ranges.set(begin, end, number);
    has_code = true;
  }
  return has_code;
}

// A scope is visited before those within it, which then take their addresses from it.
Scopes::Scopes(Dwarf_Die unit) {
  ::dwarf_getsrcfiles(&unit, &files_, nullptr);
  struct Visit {
    Dwarf_Die entry;
    std::optional<std::size_t> within;
  };
  std::vector<Visit> pending;
  if (Dwarf_Die first{}; ::dwarf_child(&unit, &first) == 0) pending.push_back({first, std::nullopt});
  while (!pending.empty()) {
    auto [entry, within] = pending.back();
    pending.pop_back();
    if (Dwarf_Die sibling{}; ::dwarf_siblingof(&entry, &sibling) == 0) pending.push_back({sibling, within});
    const int tag = ::dwarf_tag(&entry);
    const bool is_inlined = tag == DW_TAG_inlined_subroutine && within.has_value();
    if ((is_inlined || tag == DW_TAG_subprogram) && set_code_of(entry, scopes_.size(), innermost_)) {
      scopes_.push_back({entry, is_inlined ? within : std::nullopt});
      within = scopes_.size() - 1;
    }
    if (Dwarf_Die child{}; ::dwarf_child(&entry, &child) == 0) pending.push_back({child, within});
  }
}

SourceLine Scopes::place_of_call(Dwarf_Die& inlined) const {
  const std::optional<Dwarf_Word> number = number_attribute(inlined, DW_AT_call_file);
  const char* const file = number ? ::dwarf_filesrc(files_, *number, nullptr, nullptr) : nullptr;
  return file ? SourceLine{file, number_attribute(inlined, DW_AT_call_line).value_or(0)} : SourceLine{};
}

std::vector<StackFrame> Scopes::frames_at(std::uint64_t address, SourceLine place) {
  std::vector<StackFrame> frames;
  for (std::optional<std::size_t> at = innermost_.at(address); at; at = scopes_[*at].caller) {
    Scope& scope = scopes_[*at];
    if (!scope.name) scope.name = function_name(scope.entry);
    frames.push_back({*scope.name, std::exchange(place, place_of_call(scope.entry))});
  }
  return frames;
}

}  // namespace ranksight::symbols
