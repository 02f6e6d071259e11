#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/input.hpp"
#include "read/reading.hpp"

namespace ranksight {

struct Format {
  std::string_view name;

  // By `Input::head`, never by the file's name.
  bool (*recognises)(const Input& input);

  // Reads the recognised files as one job, and leaves the lane table sealed. Throws Error if they cannot be used.
  void (*read)(std::span<const Input> inputs, Reading& reading);

  // The further files that `read` opens for a recognised one. A change in any of them makes a cached index stale.
  std::vector<std::string> (*companions)(const Input& input) = nullptr;

  // Made from a trace, so passed over in a folder that holds a trace too.
  bool is_derived = false;

  // Whether the file can change without its size or date doing so, which keeps it out of the cache.
  bool (*may_grow)(const Input& input) = nullptr;

  // Whether `read` shares its work out among a team; see sharing.hpp. If not, the leader reads alone.
  bool is_shared_out = false;
};

}  // namespace ranksight
