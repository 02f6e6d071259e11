// Up to 256 steps, as two columns of fixed-width bit fields.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "model/events.hpp"

namespace ranksight {

constexpr std::size_t block_steps = 256;

// Appends the block. The first step's time is left to the caller to keep.
void encode_steps(std::span<const Step> steps, std::string& bytes);

// Fills all of `steps`. Eight bytes after `bytes` must be readable. Throws Malformed, also for a context that is not
// below `context_count`.
void decode_steps(std::string_view bytes, Time first_time, std::uint32_t context_count, std::span<Step> steps);

}  // namespace ranksight
