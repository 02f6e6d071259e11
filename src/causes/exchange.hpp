#pragma once

#include <tuple>
#include <vector>

#include "model/ids.hpp"

namespace ranksight {

// The calls of one rank that move about as many bytes with the same other hosts. A host is named by the position of
// its first rank.
struct Exchange {
  std::uint32_t rank = 0;
  std::uint32_t host = 0;
  int size_class = 0;                 // each holds four times the bytes of the one before
  std::vector<std::uint32_t> from{};  // whose messages have arrived when such a call ends
  std::vector<std::uint32_t> to{};
  std::uint64_t calls = 0;
  double bytes = 0;
  Time moving = 0;  // once both ends were ready
  FunctionId function = FunctionId::idle;
  SiteId site = SiteId::none;

  static auto members(auto& self) {
    return std::tie(self.rank, self.host, self.size_class, self.from, self.to, self.calls, self.bytes, self.moving,
                    self.function, self.site);
  }
};

}  // namespace ranksight
