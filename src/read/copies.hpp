// Files that hold the same as another, under any name or compression.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "read/format.hpp"

namespace ranksight {

// Places in a list of inputs.
struct Copy {
  std::size_t copy = 0;
  std::size_t original = 0;

  static auto members(auto& self) { return std::tie(self.copy, self.original); }
};

// A file whose name differs only in a compression suffix is a copy also if it breaks off. Only files that begin alike
// or are named alike are read for this.
std::vector<Copy> find_copies(std::span<const Input> inputs, OwnerInName owner_in_name);

// The other inputs. The copies are noted.
std::vector<Input> without_copies(std::span<const Input> inputs, std::span<const Copy> copies,
                                  Diagnostics& diagnostics);

}  // namespace ranksight
