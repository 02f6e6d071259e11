// The words for a hang that PyTorch's flight recorder has dumped.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "verdict/verdict.hpp"

namespace ranksight {

// The first is the headline. Not for a deadlock.
std::vector<std::string> causes_of_dumped_hang(const Unfinished& facts, std::span<const Rank> culprits);

std::string dumped_standstill_sentence(const Standstill& where);

std::string_view advice_for_dumped_hang(const Unfinished& facts);

}  // namespace ranksight
