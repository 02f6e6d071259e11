// Chrome's trace-event JSON, as PyTorch's profiler and many other tools write it.
#pragma once

#include "read/format.hpp"

namespace ranksight::chrome {

bool recognises(const Input& input);
void read(std::span<const Input> inputs, Reading& reading);
Standing standing(const Input& input);
std::string owner_in_name(const Input& input);

constexpr Format format{.name = "chrome",
                        .recognises = recognises,
                        .read = read,
                        .is_shared_out = true,
                        .standing = standing,
                        .owner_in_name = owner_in_name,
                        .has_bulky_details = true};

}  // namespace ranksight::chrome
