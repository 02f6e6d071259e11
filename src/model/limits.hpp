// An input past one of these is refused. docs/formats.md lists them.
#pragma once

#include <cstddef>
#include <string_view>

namespace ranksight {

struct Limit {
  std::size_t most;
  std::string_view what;

  void check(std::size_t amount) const {
    if (amount > most) refuse();
  }
  [[noreturn]] void refuse() const;
};

constexpr Limit depth_limit{32'768, "nested calls"};
constexpr Limit name_limit{1'048'576, "bytes in a name"};
constexpr Limit lane_limit{4'194'304, "lanes"};
constexpr Limit context_limit{268'435'456, "call paths"};

}  // namespace ranksight
