#pragma once

#include <span>
#include <string_view>

#include "base/input.hpp"
#include "read/reading.hpp"

namespace ranksight {

struct Format {
  std::string_view name;

  // By `Input::head`, never by the file's name.
  bool (*recognises)(const Input& input);

  // Reads the recognised files as one job, and leaves the lane table sealed. Throws Error if they cannot be used.
  void (*read)(std::span<const Input> inputs, Reading& reading);
};

}  // namespace ranksight
