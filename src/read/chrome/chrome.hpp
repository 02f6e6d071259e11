// Chrome's trace-event JSON, as PyTorch's profiler and many other tools write it.
#pragma once

#include "read/format.hpp"

namespace ranksight::chrome {

bool recognises(const Input& input);
void read(std::span<const Input> inputs, Reading& reading);

constexpr Format format{.name = "chrome", .recognises = recognises, .read = read, .is_shared_out = true};

}  // namespace ranksight::chrome
