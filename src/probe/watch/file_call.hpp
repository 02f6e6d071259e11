#pragma once

#include <optional>

#include "probe/journal/gauges.hpp"
#include "probe/stacks/call_cache.hpp"

namespace ranksight::probe {

// One call that may use a file. It is written when it is over, so a cancelled thread or a long jump leaves nothing
// open.
class FileCall {
 public:
  [[gnu::always_inline]] explicit FileCall(const char* name) : origin_{name, __builtin_return_address(0), this} {}

  // For a call after which the descriptor is gone.
  void closes(int descriptor);

  void end(int descriptor, std::optional<std::uint64_t> bytes = std::nullopt);
  void opened(int descriptor);

 private:
  static bool is_wanted();

  CallOrigin origin_;
  bool knows_file_ = false;
  Ticks begin_ = is_wanted() ? ticks() : 0;
};

}  // namespace ranksight::probe
