#pragma once

#include <span>

#include "base/input.hpp"
#include "read/reading.hpp"

namespace ranksight::perfetto {

void read_traces(std::span<const Input> inputs, Reading& reading);

}  // namespace ranksight::perfetto
