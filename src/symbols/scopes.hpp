#pragma once

#include <elfutils/libdw.h>

#include "symbols/module.hpp"
#include "symbols/range_map.hpp"

namespace ranksight::symbols {

// Gives `number` to all the code of a unit, a function or an inlined call. Returns whether it has any.
bool set_code_of(Dwarf_Die& entry, std::size_t number, RangeMap& ranges);

// The functions of one unit of compilation, and the calls that were inlined into them.
class Scopes {
 public:
  explicit Scopes(Dwarf_Die unit);

  // Innermost first. `place` is the source line of `address` itself.
  std::vector<StackFrame> frames_at(std::uint64_t address, SourceLine place);

 private:
  struct Scope {
    Dwarf_Die entry;
    std::optional<std::size_t> caller;  // if it is inlined
    std::optional<std::string> name{};  // once it has been asked for
  };

  SourceLine place_of_call(Dwarf_Die& inlined) const;

  Dwarf_Files* files_ = nullptr;
  std::vector<Scope> scopes_;
  RangeMap innermost_;
};

}  // namespace ranksight::symbols
